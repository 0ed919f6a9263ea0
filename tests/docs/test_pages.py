"""The docs say what the product does. reader.py has the conventions."""

import pytest

from tests.docs.pages import ALL_PAGES, blocks_of, broken_links, name_of
from tests.docs.parsers import faults_in_script
from tests.docs.reader import follow

FOLLOWED = (
    "README.md",
    "docs/architecture.md",
    "docs/course/",
    "docs/python-api.md",
    "docs/cascade.md",
    "docs/stability.md",
    "docs/defences.md",
    "docs/formats.md",
)


def readings():
    """Read each page as someone without the local models, and again with them if it has use for them."""
    for page in ALL_PAGES:
        if name_of(page).startswith(FOLLOWED):
            yield pytest.param(page, False, id=name_of(page))
            if any(block.needs_models for block in blocks_of(page.read_text(encoding="utf-8"))):
                yield pytest.param(page, True, id=f"{name_of(page)}+models", marks=pytest.mark.needs_models)


@pytest.fixture(scope="session")
def finished():
    return {}


@pytest.mark.parametrize(("page", "with_models"), list(readings()))
def test_commands_and_code_print_what_the_page_shows(page, with_models, tmp_path, finished):
    if faults := follow(page.read_text(encoding="utf-8"), tmp_path, finished, with_models):
        pytest.fail("\n".join(faults), pytrace=False)


@pytest.mark.parametrize("page", ALL_PAGES, ids=name_of)
def test_commands_that_are_not_run_still_parse(page):
    blocks = blocks_of(page.read_text(encoding="utf-8"))
    scripts = [block.text for block in blocks if block.language in ("bash", "sh")]
    for block in blocks:
        if block.language == "console":
            scripts += [line for line in block.text.replace("\\\n", " ").splitlines() if line[:2] == "$ "]
    assert [fault for script in scripts for fault in faults_in_script(script)] == []


@pytest.mark.parametrize("page", ALL_PAGES, ids=name_of)
def test_links_and_anchors_resolve(page):
    assert broken_links(page) == []
