"""Read a lesson's page, and write it out as a script and as a notebook."""

import inspect
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt

from course import checks

PAGES = Path(__file__).parents[1] / "docs" / "course"
NOTEBOOKS = Path(__file__).parent / "notebooks"
ANSWER = "<details>"
KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


class Part(NamedTuple):
    kind: Literal["prose", "python", "commands"]
    text: str


@dataclass(frozen=True)
class Lesson:
    name: str
    # What comes before the answer. The last Python in it is the exercise's starter.
    parts: list[Part]
    # The folded answer, and what follows it.
    ending: str

    @property
    def code(self) -> list[str]:
        return [part.text for part in self.parts if part.kind == "python"]

    @property
    def starter(self) -> str:
        return self.code[-1]

    @property
    def answer(self) -> str:
        return next(part.text for part in _parts(self.ending) if part.kind == "python")

    @property
    def check(self) -> str:
        """A check is named after its page, and its parameters after what the student defines."""
        name = self.name.partition("-")[2].replace("-", "_")
        arguments = ", ".join(inspect.signature(getattr(checks, name)).parameters)
        return f'from course import checks\n\nchecks.{name}({arguments})\nprint("Passed.")'

    def script(self) -> str:
        title = f'"""The code of docs/course/{self.name}.md. The exercise is at the end."""'
        exercise = f"# The exercise: change this.\n{self.starter}"
        return "\n\n\n".join([title, *self.code[:-1], exercise, f"# The check.\n{self.check}"]) + "\n"

    def notebook(self) -> str:
        parts = [*self.parts, Part("python", self.check), Part("prose", self.ending)]
        cells = [{"id": f"cell-{place}", "metadata": {}, **_cell(part)} for place, part in enumerate(parts)]
        notebook = {"cells": cells, "metadata": {"kernelspec": KERNEL}, "nbformat": 4, "nbformat_minor": 5}
        return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def read_lessons() -> dict[int, Lesson]:
    lessons = {}
    for page in PAGES.glob("[0-9]*.md"):
        body, fold, rest = page.read_text(encoding="utf-8").partition(ANSWER)
        lessons[int(page.stem.partition("-")[0])] = Lesson(page.stem, _parts(body), fold + rest)
    return dict(sorted(lessons.items()))


def _parts(markdown: str) -> list[Part]:
    """Output that the page shows is left out, since the student's own run prints it."""
    lines, parts, start = markdown.splitlines(), [], 0
    for token in MarkdownIt().parse(markdown):
        if token.type != "fence" or token.info not in ("python", "console", "text") or not token.map:
            continue
        parts.append(Part("prose", "\n".join(lines[start : token.map[0]]).strip()))
        start = token.map[1]
        if token.info == "python":
            parts.append(Part("python", token.content.strip()))
        elif token.info == "console":
            parts.append(Part("commands", "\n".join(re.findall(r"^\$ (.*)", token.content, re.M))))
    parts.append(Part("prose", "\n".join(lines[start:]).strip()))
    return [part for part in parts if part.text]


def _cell(part: Part) -> dict[str, object]:
    if part.kind == "prose":
        text = re.sub(r"(?<=\]\()[^):]+(?=\))", lambda link: _from_a_notebook(link[0]), part.text)
        return {"cell_type": "markdown", "source": text.splitlines(keepends=True)}
    # `%run` uses the kernel's Python, where `!triage-swarm` would depend on PATH.
    code = part.text.replace("triage-swarm", "%run -m triage_swarm") if part.kind == "commands" else part.text
    source = code.splitlines(keepends=True)
    return {"cell_type": "code", "execution_count": None, "outputs": [], "source": source}


def _from_a_notebook(link: str) -> str:
    if lesson := re.fullmatch(r"(\d[\w-]+)\.md", link):
        return f"{lesson[1]}.ipynb"
    return f"../../docs/course/{link}"
