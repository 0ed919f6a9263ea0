import datetime as dt
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage_swarm.errors import UserError
from triage_swarm.evidence.corpus import open_corpus, read_corpus

DAY = dt.date(2024, 3, 15)
FIX = "Fixed the oven timer."


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(text.encode())
        return read_corpus(file)

    return read


STYLES = {
    "CHANGELOG.md": "# Changelog\n\n## [1.2.0] - 2024-03-15\n### Fixed\n- Fixed the `oven` [timer](http://x).\n",
    "History.md": f"1.2.0 / 2024-03-15\n===\n\n  * {FIX}\n",
    "indented/CHANGES.md": f"## 1.2.0 (2024-03-15)\n\n    * {FIX}\n",
    "same-rank/CHANGELOG.md": f"### [1.2.0](http://x) (2024-03-15)\n\n### Bug Fixes\n\n* {FIX}\n",
    "bold/CHANGELOG.md": f"**v1.2.0** (March 15, 2024)\n\n- {FIX}\n",
    "bullets/CHANGELOG.md": f"- 1.2.0 (2024-03-15)\n  - {FIX}\n",
    "table.md": f"| Version | Date | Changes |\n|-|-|-|\n| 1.2.0 | 2024-03-15 | {FIX} |\n",
    "releases/v1.2.0.md": f"Released on 15 March 2024\n\n## Node 18.0\n\n- {FIX}\n",
    "releases/spring.md": f"---\ntitle: Kiln 1.2.0\ndate: 2024-03-15\n---\n# Fixes\n- {FIX}\n",
    "README.md": f"# Kiln\n\nBakes.\n\n## Changelog\n\n### 1.2.0\n\n_15 March 2024_\n\n{FIX}\n",
    "CHANGES.rst": "Version 1.2.0\n-------------\n\nReleased 2024-03-15\n\n-   Fixed the ``oven``\n"
    "    :class:`timer <kiln.Timer>`.\n",
    "notes.html": f"<h1>Kiln 1.2.0.GA - 15 March 2024</h1>\n<h3>CLI 4.1.0</h3>\n<ul>\n<li>{FIX}\n</ul>",
    "page.html": f"<title>Release notes</title><ul><li><h2>1.2.0</h2><time>2024-03-15</time>\n<p>{FIX}</ul>",
    "grid.html": f"<table><tr><th>Release<th>Date<th>Changes\n<tr><td>1.2.0<td>2024-03-15<td>{FIX}</table>",
    "debian/changelog": f"kiln (1:1.2.0) stable; urgency=low\n\n  * {FIX}\n\n"
    " -- A Baker <a@example.com>  Fri, 15 Mar 2024 10:00:00 +0000\n",
    "rpm/changelog": f"* Fri Mar 15 2024 A Baker <a@example.com> - 1.2.0\n- {FIX}\n",
    "CHANGES": "CHANGES FROM 1.1 TO 1.2.0, 15 March 2024\n\n* Fixed the oven\n  timer.\n",
    "NEWS": "* Version 1.2.0\nReleased: 2024-03-15\n - Fixed the\n`oven` timer.\n",
    "underlined/NEWS.txt": f"Version 1.2.0\n=====\n\n(released March 15th, 2024)\n\nBugs\n----\n\n- {FIX}\n",
    "perl/Changes": f"Revision history for Kiln\n\n1.2.0  2024-03-15\n\t- {FIX}\n",
    "server/CHANGES": f"Changes with kiln 1.2.0        15 Mar 2024\n\n    *) {FIX}\n",
    "readme.txt": f"== Changelog ==\n\n= 1.2.0 - 2024-03-15 =\n* {FIX}\n",
    "CHANGELOG.adoc": f"= Changelog\n\n== 1.2.0 (2024-03-15)\n\n* {FIX}\n",
}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", STYLES)
def test_every_style_gives_the_same_entry(read, name, line_end):
    entries = [r for r in read(name, STYLES[name].replace("\n", line_end)) if r.kind == "changelog"]
    assert [(r.text, r.release, r.date, r.shipped) for r in entries] == [(FIX, "1.2.0", DAY, True)]
    assert "Fixed the" in STYLES[name].split("\n")[entries[0].line - 1]


def test_only_released_changes_are_shipped(read):
    records = read(
        "CHANGELOG.md",
        "# Changelog\nAbout this file.\n## Unreleased\n### Fixed\n- soon\n## 2.0.0\nUnreleased\n- later\n"
        "## 1.0.0\n### Fixed\n- done\n- Known issue: flagged\n### Known Issues\n- open\n"
        "### Fixed known issues\n- closed\n### Planned\n- someday\n## Contributing\nSend patches.\n",
    )
    assert [(r.text, r.kind, r.release, r.shipped) for r in records] == [
        ("About this file.", "page", None, False),
        ("soon", "changelog", None, False),
        ("later", "changelog", "2.0.0", False),
        ("done", "changelog", "1.0.0", True),
        ("Known issue: flagged", "known_issue", "1.0.0", False),
        ("open", "known_issue", "1.0.0", False),
        ("closed", "changelog", "1.0.0", True),
        ("someday", "changelog", None, False),
        ("Send patches.", "page", None, False),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("CHANGELOG.md", "## 1.0\n- Oven\n  - hotter\n    - at last\n- Door\n"),
        ("CHANGES.rst", "1.0\n===\n\n- Oven\n\n  - hotter\n\n    - at last\n\n- Door\n"),
        ("CHANGES.txt", "Version 1.0\n\n* Oven\n  - hotter\n\t- at last\n* Door\n"),
        ("changes.html", "<h2>1.0</h2><ul><li>Oven</li><ul><li>hotter<ul><li>at last</ul></ul><li>Door</ul>"),
    ],
)
def test_a_nested_bullet_is_led_by_its_parent(read, name, text):
    records = read(name, text)
    assert [r.text for r in records] == ["Oven", "Oven: hotter", "Oven: hotter: at last", "Door"]
    assert len({r.id for r in records}) == 4


def test_sections_come_from_headings_labels_and_tags(read):
    text = "## 1.1\n### New\n#### Android\n- a\n## 1.0\n- [BUGFIX] b\n\n**Deprecations**:\n\n- c\n"
    assert [r.section for r in read("CHANGELOG.md", text)] == ["New > Android", "BUGFIX", "Deprecations"]


def test_a_products_name_tells_its_releases_from_its_topics(read):
    text = "# Changelog\n# Kiln 2.0\n## Node 18.0\n- a\n## Kiln 1.0\n- b\n"
    assert [(r.text, r.release) for r in read("CHANGELOG.md", text)] == [("a", "2.0"), ("b", "1.0")]


def test_a_wrapped_line_that_is_only_a_version_opens_no_release(read):
    text = "Version 2.0\n- Fixed a fault that came with\nv1.5.\n- Needs at least\n1.4\nnow.\n"
    assert [r.release for r in read("NEWS", text)] == ["2.0", "2.0"]


def test_releases_written_one_to_a_line(read):
    records = read("CHANGELOG.md", "- 1.1.0 (2024-03-15): Added a lamp.\n- v1.0.0 - First release.\n")
    assert [(r.release, r.date, r.shipped) for r in records] == [("1.1.0", DAY, True), ("1.0.0", None, True)]


def test_a_release_table_keeps_each_rows_state(read):
    text = (
        "# Release notes\n\n| Version | Date | Type | Summary |\n|-|-|-|-|\n| 2.0 | TBD | Added | a |\n"
        "| 1.0 | 15/03/2024 | Fixed | b |\n| | | Known issue | c |\n| 0.9 | 01/02/2024 | Fixed | d |\n"
    )
    assert [(r.text, r.kind, r.release, r.date, r.shipped) for r in read("notes.md", text)] == [
        ("a", "changelog", "2.0", None, False),
        ("b", "changelog", "1.0", DAY, True),
        ("c", "known_issue", "1.0", DAY, False),
        ("d", "changelog", "0.9", dt.date(2024, 2, 1), True),
    ]


def test_a_known_issue_keeps_its_title_and_workaround(read):
    text = "# Problems\n## Door sticks\nSince 1.2.\n\n- Workaround: push.\n## Version 2.0\n- Fixed soon.\n"
    records = read("KNOWN_ISSUES.md", text)
    assert [r.text for r in records] == ["Door sticks\nSince 1.2.\nWorkaround: push.", "Fixed soon."]
    assert {(r.kind, r.shipped) for r in records} == {("known_issue", False)}


@pytest.mark.parametrize(
    "text",
    [
        "# Upgrading\n## Version 2.0\nRemove the old plugin.\n## Version 1.0\nNothing to do.\n",
        "# Manual\n## 1.1 Installing\nRun it.\n## 1.2 Fixing problems\nFixed sizes work best.\n",
        "# Kiln 2.3 setup\nThis was fixed in 2.3.\n## Features\nIt bakes.\n",
        "# Support\n| Version | Release date | Supported until |\n|-|-|-|\n| 2.0 | 2024-03-15 | 2026 |\n",
    ],
)
def test_a_help_page_that_mentions_versions_is_no_changelog(read, text):
    assert {(r.kind, r.release, r.shipped) for r in read("help.md", text)} == {("page", None, False)}


def test_a_licence_is_no_changelog(read):
    assert {r.kind for r in read("LICENSE.txt", "Version 2.0, January 2004\n\nYou may copy it.")} == {"page"}


def test_a_page_is_cut_at_headings_and_long_sections_at_paragraphs(read):
    paragraph = "word " * 150
    records = read(
        "help.md", f"# Baking\n## Bread\nKnead <dough> in __init__.\n## Cake\n{paragraph}\n\n{paragraph}"
    )
    assert [(r.section, r.line) for r in records] == [("Bread", 3), ("Cake", 5), ("Cake", 7)]
    assert records[0].text == "Baking\nKnead <dough> in __init__."


def test_sphinx_markup_keeps_its_words_and_includes_no_file(read, tmp_path):
    (tmp_path / "private.txt").write_text("hidden")
    text = (
        "1.0\n===\n\n- Follows :pep:`440`. :issue:`12`\n\n.. versionadded:: 1.0\n\n   The *lamp*.\n\n"
        ".. include:: private.txt\n"
    )
    texts = [r.text for r in read("CHANGES.rst", text)]
    assert texts == ["Follows PEP 440. #12", "versionadded 1.0", "The lamp."]


def test_html_scripts_and_contents_are_not_entries(read):
    text = (
        "<h1>1.0</h1><script>x()</script><h4>Contents</h4><ul><li><a href='#f'>Fixed</a></ul>"
        "<h2>Fixed</h2><p>Tom &amp; Jerry<br>ran.</p>"
    )
    assert [r.text for r in read("changes.html", text)] == ["Tom & Jerry ran."]


def test_a_folder_is_read_in_order_with_relative_names(tmp_path):
    for name in ["help/b.md", "a.txt", "logo.png", ".git/HEAD"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("\nSome text.")
    assert [(r.id, r.source) for r in read_corpus(tmp_path)] == [
        ("a.txt:2", "a.txt"),
        ("help/b.md:2", "help/b.md"),
    ]
    assert list(open_corpus(tmp_path).skipped) == [".git", "logo.png"]


def test_a_missing_or_empty_corpus_is_an_error(tmp_path):
    with pytest.raises(UserError, match="no such file"):
        read_corpus(tmp_path / "absent")
    with pytest.raises(UserError, match="holds no documents"):
        read_corpus(tmp_path)


def test_nesting_past_the_parsers_limit_is_refused_not_dropped(read):
    with pytest.raises(UserError, match="deep.md: .* too deeply"):
        read("deep.md", "> " * 40 + "hello")


def test_a_no_break_space_is_a_space(read):
    assert [(r.text, r.release) for r in read("CHANGELOG.md", "##\xa01.0\n-\xa0a")] == [("a", "1.0")]


def test_markdown_loads_no_other_parser(tmp_path):
    (tmp_path / "a.md").write_text("# Hello\nThere.")
    code = (
        "import sys, pathlib; from triage_swarm.evidence.corpus import read_corpus;"
        "read_corpus(pathlib.Path(sys.argv[1])); sys.exit('docutils' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code, tmp_path]).returncode == 0


LINES = [
    "## 1.{}.0",
    "### Fixed",
    "## Known issues",
    "",
    "- {w}",
    "  - {w}",
    "{w}",
    "    {w}",
    "1. {w}",
    "> {w}",
]


@given(st.lists(st.sampled_from(LINES), max_size=25), st.sampled_from([".md", ".rst", ".txt", ".html"]))
def test_no_word_is_lost_and_ids_are_unique(tmp_path_factory, layout, suffix):
    file = tmp_path_factory.getbasetemp() / f"CHANGELOG{suffix}"
    file.write_text("\n".join(line.format(n, w=f"word{n}x") for n, line in enumerate(layout)))
    records = read_corpus(file)
    kept = " ".join(record.text for record in records)
    assert [n for n, line in enumerate(layout) if "{w}" in line and f"word{n}x" not in kept] == []
    assert len({record.id for record in records}) == len(records)


@pytest.mark.parametrize(
    ("table", "is_evidence"),
    [
        ("Plan,Limits,,Price\n,Storage,Message,\nFree,1 GB,100,$0\nPro,100 GB,5000,$8\n", True),
        ("Plan,Details,,\n,Monthly price,Storage,Seats\nFree,$0,1 GB,1\n", True),
        ("Summary,,\nPlan,Price,Storage\nFree,$0,1 GB\n", True),
        ("Customer,,Ticket\nName,Email,Message\nAda,a@example.com,The crash was fixed\n", False),
        ("id,subject\n1,Crash fixed\n", False),
    ],
)
def test_a_second_header_row_does_not_make_a_table_an_export(tmp_path, table, is_evidence):
    (tmp_path / "help.md").write_text("Tap the bell.")
    (tmp_path / "table.csv").write_text(table)
    assert any(record.id == "table.csv" for record in read_corpus(tmp_path)) == is_evidence
