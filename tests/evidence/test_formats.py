"""Changelogs as their ecosystems write them."""

import datetime as dt

import pytest

from triage_swarm.errors import UserError
from triage_swarm.evidence.corpus import read_corpus

DAY = dt.date(2024, 3, 15)
TIMER, DOOR = "Fixed the timer.", "Fixed the door."
AUTHOR = "A Baker  <a@example.com>"
FORMATS = {
    "CHANGELOG.org": "#+TITLE: Changelog\n#+OPTIONS: toc:nil\n* Version 1.2 <2024-03-15 Fri>\n:PROPERTIES:\n"
    f":ID: a\n:END:\n** Fixed\n- Fixed the [[https://x][=timer=]].\n* Version 1.1\n- {DOOR}\n",
    "CHANGELOG.adoc": "= Changelog\n:toc:\n\n[[v1]]\n== 1.2 (2024-03-15)\n// Fixed nothing.\n\n.Bug fixes\n"
    f"* Fixed the https://x[*timer*].\n////\n* Fixed less.\n////\n\n== 1.1\n\nBug Fixes::\n\n  * {DOOR}\n",
    "History.rdoc": f"=== 1.2 / 2024-03-15\n\nBug fixes:\n\n* {TIMER}\n\n=== 1.1\n\n* {DOOR}\n",
    "perl/Changes": "Revision history for Kiln\n\n1.2   Fri Mar 15 10:00:00 CET 2024\n    [Bug Fixes]\n"
    f"    - {TIMER}\n\n1.1\n    - {DOOR}\n",
    "gnu/ChangeLog": f"2024-03-15  {AUTHOR}\n\n\t* Version 1.2 released.\n\n2024-03-01  {AUTHOR}\n\n"
    f"\t* {TIMER}\n\n2024-01-01  {AUTHOR}\n\n\tversion 1.1\n\t* {DOOR}\n",
    "gnu/NEWS": "Kiln NEWS   -*- outline -*-\n\n* Noteworthy changes in release 1.2 (2024-03-15) [stable]\n\n"
    f"** Bug fixes\n\n  {TIMER}\n\n* Noteworthy changes in release 1.1 (2024-01-01) [stable]\n\n** {DOOR}\n",
    "php/NEWS": f"Kiln   NEWS\n||||||\n15 Mar 2024, Kiln 1.2\n\n  . {TIMER}\n\n"
    f"01 Jan 2024, Kiln 1.1\n\n  . {DOOR}\n",
    "ruby/NEWS.md": f"# NEWS for Kiln 1.2\n\n2024-03-15\n\n## Core\n\n* {TIMER}\n\n"
    f"# NEWS for Kiln 1.1\n\n* {DOOR}\n",
    "github/releases.md": f"# v1.2 (2024-03-15)\n## What's Changed\n* {TIMER}\n\n"
    f"# v1.1\n## What's Changed\n* {DOOR}",
    "readme.txt": "=== Kiln ===\nStable tag: 1.2\n\n== Frequently Asked Questions ==\n"
    "= Is it hot? =\nYes.\n\n"
    f"== Changelog ==\n= 1.2 - 2024-03-15 =\n* {TIMER}\n\n=1.1=\n* {DOOR}\n\n"
    "== Screenshots ==\n1. The oven\n",
    "org.example.Kiln.metainfo.xml": '<?xml version="1.0" encoding="UTF-8"?>\n<component><name>Kiln</name>\n'
    "<description><p>It bakes.</p></description>\n<releases>\n"
    '<release version="1.2" timestamp="1710500000"><description>\n<p>Fixed the <code>timer</code>.</p>\n'
    '<p xml:lang="de">Uhr repariert.</p></description></release>\n'
    f'<release version="1.1" date="2024-01-01"><description><ul>\n<li>{DOOR}</li></ul>'
    "</description></release>"
    "</releases></component>",
}


@pytest.fixture
def changes(tmp_path):
    def changes(name, text):
        file = tmp_path / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(text)
        return [record for record in read_corpus(tmp_path) if record.kind == "changelog"]

    return changes


@pytest.mark.parametrize("name", FORMATS)
def test_each_entry_is_under_its_release(changes, name):
    entries = changes(name, FORMATS[name])
    assert [(r.text, r.release, r.shipped) for r in entries] == [(TIMER, "1.2", True), (DOOR, "1.1", True)]
    assert entries[0].date == DAY
    assert "timer" in FORMATS[name].split("\n")[entries[0].line - 1]


@pytest.mark.parametrize(
    ("name", "text", "held_back"),
    [
        ("Changes", "{{$NEXT}}\n  - a\n\n1.10  2024-01-01\n  - b\n", "unreleased"),
        ("Changes", "1.10_01  2024-03-15\n  - a\n\n1.09  2024-01-01\n  - b\n", "prerelease"),
        ("Changes", "1.10_01  2024-03-15\n  - a\n\n1.10  2024-01-01\n  - b\n", "prerelease"),
        ("Changes", "1.20-TRIAL  2024-03-15\n  - a\n\n1.10  2024-01-01\n  - b\n", "prerelease"),
        ("NEWS", "?? ??? ????, PHP 8.3.5\n\n- a\n\n01 Jan 2024, PHP 8.3.4\n\n- b\n", "unreleased"),
        ("NEWS.org", "* 1.1\n- +a fix+\n- b\n", "withdrawn"),
        (
            "readme.txt",
            "=== K ===\nStable tag: 1.1\n== Changelog ==\n= 1.2 =\n* a\n= 1.1 =\n* b\n",
            "unreleased",
        ),
        (
            "kiln.releases.xml",
            '<releases><release version="1.2" type="development"/><release version="1.1"/></releases>',
            "prerelease",
        ),
    ],
)
def test_each_formats_way_to_say_not_out(changes, name, text, held_back):
    assert [record.held_back for record in changes(name, text)] == [held_back, ""]


def test_an_upgrade_notice_belongs_to_the_release_that_it_names(changes):
    text = (
        "=== Kiln ===\n\n== Changelog ==\n\n= 1.2 =\n* a\n\n= 1.1 =\n* b\n\n"
        "== Upgrade Notice ==\nRead this first.\n\n= 1.2 =\nBack up.\n\n= 1.0 =\nUpgrade now.\n"
    )
    assert [(r.text, r.release) for r in changes("readme.txt", text)] == [
        ("a", "1.2"),
        ("b", "1.1"),
        ("Back up.", "1.2"),
        ("Upgrade now.", "1.0"),
    ]


def test_nested_and_unbulleted_fixes_are_entries_of_their_own(changes):
    text = (
        f"Kiln 1.2 Release (2024/03/15)\n\t{TIMER}\n\t{DOOR}\n\n- Core:\n  . Fixed a. (Ada)\n  . Fixed b.\n"
    )
    assert [r.text for r in changes("CHANGES", text)] == [
        TIMER,
        DOOR,
        "Core:",
        "Core: Fixed a. (Ada)",
        "Core: Fixed b.",
    ]


def test_a_commit_log_has_no_releases(changes):
    assert not changes("ChangeLog", f"commit {'a1' * 20}\nAuthor: Ada\n\n    Fix it\n\nv2:\n- Fix it again\n")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<component><releases></component>", "not well-formed XML: mismatched tag: line 1"),
        ('<!DOCTYPE c [<!ENTITY a "b">]><component>&a;</component>', "declares XML entities"),
    ],
)
def test_bad_xml_is_refused_by_name(changes, text, cause):
    with pytest.raises(UserError, match=f"kiln.appdata.xml: .*{cause}"):
        changes("kiln.appdata.xml", text)
