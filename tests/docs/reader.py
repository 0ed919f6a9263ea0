"""Follow a page as its reader would, and compare what happens with what the page shows.

```console   `$ command` lines, each followed by an excerpt of its output. `...` stands for what is left out.
             A command is `triage-swarm ...`, `python -m ...`, `cat FILE` or `echo $?`.
```python    Run in order, as one script. A ```text block right after one is all that it prints.
```bash      Set-up and live commands. They are parsed (parsers.py), and never run.

A comment before a block changes it: `<!-- needs-models -->` lets it use the local models, and
`<!-- file: NAME -->` saves it under that name.
"""

import io
import re
import runpy
import shlex
import shutil
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import pytest

from tests.docs.pages import ROOT, blocks_of
from triage_swarm.cli.main import main
from triage_swarm.errors import UserError
from triage_swarm.evidence.embeddings import LocalEmbedder
from triage_swarm.gate import NliJudge

CHECKOUT = ("corpus", "evals", "examples", "graphs")


class Finished(NamedTuple):
    status: int
    output: str
    made: list[Path]


def follow(markdown, folder, finished, with_models=False):
    """Return the page's faults. `finished` holds the commands already run, so that none runs twice."""
    for name in CHECKOUT:
        shutil.copytree(ROOT / name, folder / name, dirs_exist_ok=True)
    faults, names = [], {"__name__": "__main__"}
    for block in blocks_of(markdown):
        if block.needs_models and not with_models:
            continue
        with chdir(folder), pytest.MonkeyPatch.context() as patch:
            patch.setenv("COLUMNS", "120")
            if not block.needs_models:
                patch.setattr(NliJudge, "score", _refuse_model)
                patch.setattr(LocalEmbedder, "embed", _refuse_model)
            found = []
            if block.file:
                Path(block.file).parent.mkdir(parents=True, exist_ok=True)
                Path(block.file).write_text(block.text, encoding="utf-8")
            elif block.language == "console":
                found = _console(block, finished)
            elif block.language == "python":
                found = _python(block, names)
        faults += [f"line {block.line}: {fault}" for fault in found]
    return faults


def missing_lines(shown, output):
    """Spacing is free, but a piece may not begin or end inside a word or a number: 7 is not in 70 or 7.5."""
    flat = " ".join(output.split())

    def appears(line):
        pieces = [re.escape(" ".join(piece.split())) for piece in line.split("...") if piece.strip()]
        whole = [rf"(?!(?<=\w)\w|(?<=\d[.,])\d){piece}(?!(?<=\w)\w|(?<=\d)[.,]\d)" for piece in pieces]
        return re.search(".*?".join(whole), flat)

    return [line for line in shown if not appears(line)]


def _refuse_model(_, inputs):
    if len(inputs):
        pytest.fail("this block uses a local model, so it needs <!-- needs-models --> before it")
    return []


def _console(block, finished):
    before, *steps = re.split(r"^\$ ", block.text.replace("\\\n", " "), flags=re.M)
    faults = ["a console block begins with `$ command`"] if before.strip() else []
    status = 0
    for step, following in zip(steps, [*steps[1:], ""], strict=False):
        command, *shown = step.splitlines()
        words = shlex.split(command, comments=True)
        if words == ["echo", "$?"]:
            output = str(status)
        elif words[0] == "cat":
            file = Path(words[1])
            status, output = (0, file.read_text(encoding="utf-8")) if file.exists() else (2, "no such file")
        elif words[0] == "triage-swarm" or words[:2] == ["python", "-m"]:
            status, output, _ = _once(words, block.needs_models, finished)
        else:
            faults.append(f"`{command}` cannot be run here; put it in a bash block")
            continue
        if status not in (0, 1) and words[0] != "echo" and not following.startswith("echo $?"):
            faults.append(f"`{command}` ended with status {status}:\n{output}")
        elif missing := missing_lines(shown, output):
            faults.append(f"`{command}` does not print {missing}. It prints:\n{output}")
    return faults


def _once(words, needs_models, finished):
    named = [Path(word) for word in words if len(word) < 200 and Path(word).exists()]
    files = [file for path in named for file in (path, *sorted(path.rglob("*"))) if file.is_file()]
    key = (*words, needs_models, *(hash(file.read_bytes()) for file in files))
    if key not in finished:
        before = set(Path.cwd().iterdir())
        status, output = _run(words)
        finished[key] = Finished(status, output, sorted(set(Path.cwd().iterdir()) - before))
    for path in finished[key].made:
        if not Path(path.name).exists():
            (shutil.copytree if path.is_dir() else shutil.copy)(path, path.name)
    return finished[key]


def _run(words):
    output = io.StringIO()
    with redirect_stdout(output), redirect_stderr(output), mock.patch.object(sys, "argv", words[2:]):
        try:
            if words[0] == "python":
                runpy.run_module(words[2], run_name="__main__")
                status = 0
            else:
                status = main(words[1:])
        except SystemExit as stop:
            if isinstance(stop.code, str):
                print(stop.code)
            status = 2 if isinstance(stop.code, str) else int(stop.code or 0)
    return status, output.getvalue()


def _python(block, names):
    with redirect_stdout(io.StringIO()) as output:
        try:
            exec(compile("\n" * block.line + block.text, "<page>", "exec"), names)
        except (UserError, NameError) as error:
            return [repr(error)]
    printed = output.getvalue()
    if block.prints is None:
        return []
    if "..." in block.prints:
        agrees = not missing_lines(block.prints.splitlines(), printed)
    else:
        agrees = block.prints.split() == printed.split()
    return [] if agrees else [f"the text block differs from what is printed:\n{printed}"]
