"""Make your own copy of each lesson in course/work, and check your answers."""

import argparse
import runpy
import sys
import traceback
from pathlib import Path

from course.checks import NotYet
from course.lessons import NOTEBOOKS, read_lessons
from triage_swarm.errors import UserError

WORK = Path(__file__).parent / "work"


def main(words: list[str] | None = None, work: Path = WORK) -> int:
    lessons = read_lessons()
    parser = argparse.ArgumentParser(prog="python -m course", description=__doc__)
    parser.add_argument("lesson", nargs="?", type=int, choices=list(lessons), help="run and check this one")
    parser.add_argument("--publish", action="store_true", help="rewrite course/notebooks from the pages")
    arguments = parser.parse_args(words)
    if arguments.publish:
        for lesson in lessons.values():
            (NOTEBOOKS / f"{lesson.name}.ipynb").write_text(lesson.notebook(), encoding="utf-8")
        return 0

    work.mkdir(exist_ok=True)
    for lesson in lessons.values():
        for suffix, text in ((".py", lesson.script()), (".ipynb", lesson.notebook())):
            if not (path := work / f"{lesson.name}{suffix}").exists():
                path.write_text(text, encoding="utf-8")
    if arguments.lesson is None:
        print(f"Your scripts and notebooks are in {work}. Check the first with `python -m course 1`.")
        return 0
    return _run(work / f"{lessons[arguments.lesson].name}.py")


def _run(script: Path) -> int:
    try:
        runpy.run_path(str(script))
    except (NotYet, UserError) as failure:
        print(f"\nNot yet: {failure}\nEdit the exercise at the end of {script}")
        return 1
    except Exception as error:  # noqa: BLE001 - a student can cause any error, and it is shown
        print(f"\n{_in_the_students_lines(error, script)}Not yet: {script} stopped with that error.")
        return 1
    return 0


def _in_the_students_lines(error: Exception, script: Path) -> str:
    """A full traceback buries the student's mistake under LangGraph's frames and ours."""
    own = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(script)]
    return "".join([*traceback.format_list(own), *traceback.format_exception_only(error)])


if __name__ == "__main__":
    sys.exit(main())
