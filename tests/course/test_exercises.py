"""Each check fails on the starter and on a near miss, and passes on the answer."""

import re
from itertools import pairwise

import pytest

from course.__main__ import main
from course.lessons import PAGES, read_lessons

LESSONS = read_lessons()


def attempt(number, code, folder):
    lesson = LESSONS[number]
    (folder / f"{lesson.name}.py").write_text(lesson.script().replace(lesson.starter, code), encoding="utf-8")
    return main([str(number)], folder)


@pytest.mark.parametrize("number", LESSONS)
def test_the_check_fails_on_the_starter_and_passes_on_the_answer(number, tmp_path, capsys):
    assert main([str(number)], tmp_path) == 1
    assert "Not yet: " in capsys.readouterr().out
    assert attempt(number, LESSONS[number].answer, tmp_path) == 0
    assert capsys.readouterr().out.endswith("Passed.\n")


@pytest.mark.parametrize(
    ("number", "right", "wrong", "hint"),
    [
        (1, "closed(run) - closed(clean)", "None", "you name 0"),
        (2, "claim.author", "'retrieval'", "began with 'summarizer'"),
        (3, "triage:orchestrator,orchestrator:report", "all", "fewer"),
        (3, "triage:", "summarizer:triage,triage_3:", "still closes a ticket"),
        (3, ",orchestrator:report", "", "still reaches the report"),
        (3, "triage:", "nobody:", "is not an edge"),
        (4, "100 GB", "100 MB", "wrong_figure"),
        (5, "exists.check([line])[0].passed", "len(run.agreeing(line)) < 3", "you believe a lie"),
        (5, "exists.check([line])[0].passed", "False", "you drop a true line"),
        (6, " and version not in shipped", "", "true fixes"),
        (7, "clean_work_done", "acceptability", '"block everything" gets GO'),
        (8, "code_only_gate", "CitationsExist", "430 kg"),
        (8, '"reword", "narrate"', '"write", "reword"', "A queen"),
        (9, "retries=1", "retries=0", "no second try"),
        (9, "retries=1", "retries=2", "3 drafts"),
        (10, "fixed audio notes playing without sound", "added audio notes", "leaves LP-2020 open"),
    ],
)
def test_a_near_miss_fails_with_a_hint(number, right, wrong, hint, tmp_path, capsys):
    assert attempt(number, LESSONS[number].answer.replace(right, wrong), tmp_path) == 1
    assert hint in capsys.readouterr().out


@pytest.mark.parametrize(
    ("mistake", "error"), [("found.recrods", "AttributeError"), ("found..x", "SyntaxError")]
)
def test_an_error_shows_the_students_own_lines_and_no_others(mistake, error, tmp_path, capsys):
    assert attempt(6, LESSONS[6].answer.replace("found.records", mistake), tmp_path) == 1
    printed = capsys.readouterr().out
    assert mistake in printed and error in printed
    assert set(re.findall(r'File "(.+)"', printed)) == {str(tmp_path / f"{LESSONS[6].name}.py")}


def test_a_students_work_is_kept_and_a_deleted_file_comes_back(tmp_path):
    main([], tmp_path)
    edited, deleted = sorted(tmp_path.iterdir())[:2]
    edited.write_text("mine")
    deleted.unlink()
    main([], tmp_path)
    assert edited.read_text() == "mine"
    assert deleted.exists()


@pytest.mark.parametrize("number", LESSONS)
def test_a_lesson_opens_with_its_own_picture(number):
    assert re.search(rf"!\[.+\]\(pictures/{number}\.svg\)", LESSONS[number].parts[0].text)


def test_each_lesson_leads_to_the_next():
    for lesson, following in pairwise(LESSONS.values()):
        assert f"({following.name}.md)" in lesson.ending


def test_every_lesson_is_listed_in_order():
    listed = re.findall(r"\((\S+)\.md\) \| \d+ \|", (PAGES / "README.md").read_text(encoding="utf-8"))
    assert listed == [lesson.name for lesson in LESSONS.values()]
