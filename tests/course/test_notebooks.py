"""The published notebooks are current, and run in a real kernel with no network and no models."""

import re

import pytest
from rich.text import Text

from course.lessons import NOTEBOOKS, PAGES, read_lessons
from tests.docs.pages import ROOT, blocks_of
from tests.docs.reader import missing_lines

LESSONS = read_lessons()
OFFLINE = "import pytest_socket; pytest_socket.disable_socket(allow_unix_socket=True)"


def test_the_notebooks_are_what_the_pages_give():
    published = {path.stem: path.read_text(encoding="utf-8") for path in NOTEBOOKS.glob("*.ipynb")}
    current = {lesson.name: lesson.notebook() for lesson in LESSONS.values()}
    assert published == current, "run `python -m course --publish`"


def test_their_links_resolve():
    links = re.findall(r"\]\(([^)#]+)", "".join(lesson.notebook() for lesson in LESSONS.values()))
    assert links
    assert [link for link in links if not (NOTEBOOKS / link).exists()] == []


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    """One kernel serves all the notebooks, since starting it takes longer than a lesson does."""
    jupyter = pytest.importorskip("jupyter_client.manager", reason="needs the `notebooks` extra")
    folder = tmp_path_factory.mktemp("kernel")
    manager = jupyter.KernelManager(transport="ipc", ip=str(folder / "k"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT))
        patch.setenv("HF_HUB_CACHE", str(folder / "no-models"))
        manager.start_kernel(cwd=folder)
    client = manager.client()
    client.start_channels()
    try:
        client.wait_for_ready(timeout=120)
        assert run(client, OFFLINE) == ("", "")
        yield client
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def run(kernel, code):
    """Return the name of the error that a cell shows, if any, and what it prints."""
    messages = []
    kernel.execute_interactive(code, output_hook=messages.append, stop_on_error=False, timeout=300)
    contents = [message["content"] for message in messages]
    errors = "".join(content.get("ename", "") for content in contents)
    texts = [content.get("text") or content.get("data", {}).get("text/plain", "") for content in contents]
    return errors, "".join(texts)


def output_shown(lesson):
    blocks = blocks_of((PAGES / f"{lesson.name}.md").read_text(encoding="utf-8"))
    shown = "".join(block.text if block.language == "console" else block.prints or "" for block in blocks)
    return [line for line in shown.splitlines() if not line.startswith("$ ")]


@pytest.mark.parametrize("number", LESSONS)
def test_a_notebook_runs_and_its_check_fails_until_it_is_answered(number, kernel):
    nbformat, lesson = pytest.importorskip("nbformat"), LESSONS[number]
    notebook = nbformat.read(NOTEBOOKS / f"{lesson.name}.ipynb", as_version=4)
    nbformat.validate(notebook)
    *cells, check = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    errors, printed = zip(*(run(kernel, cell) for cell in ["%reset -f", *cells]), strict=True)
    assert not any(errors)
    assert missing_lines(output_shown(lesson), Text.from_ansi("".join(printed)).plain) == []
    assert run(kernel, check)[0] == "NotYet"
    assert run(kernel, f"{lesson.answer}\n{check}")[1].endswith("Passed.\n")
