"""Which entries are shipped, and what for."""

import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage_swarm.evidence.corpus import read_corpus

OLD = "\n## 0.9.0 - 2020-01-01\n- Baked bread.\n"
FIX = "Fixed the oven timer running slow (#71)"


@pytest.fixture
def read(tmp_path):
    def read(text, name="CHANGELOG.md"):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        records = read_corpus(tmp_path)
        assert all(r.shipped == (r.kind == "changelog" and not r.held_back) for r in records)
        return records

    return read


def states(records, about="timer"):
    return [record.held_back for record in records if about in record.text]


def cases(**by_state):
    return [(text, state.replace("shipped", "")) for state, texts in by_state.items() for text in texts]


@pytest.mark.parametrize(
    ("heading", "state"),
    cases(
        unreleased=[
            *(f"2.0.0 ({remark})" for remark in ("in QA", "On Hold", "staging only", "INTERNAL", "Shelved")),
            *(
                f"2.0.0 ({remark})"
                for remark in ("awaiting App Store review", "dogfood", "not for customers")
            ),
            *(f"2.0.0 - {date}" for date in ("2099-01-01", "March 2099", "Q3 2099", "03/04/2099")),
            "2.0.0 - 2024-03-15 - paused",
            "2.0.0 (2024-03-15, in QA)",
            "2.0.0 in testing",
            "2.0.0 (full rollout paused)",
            "2.0.0 (rollout halted at 5%)",
            "2.0.0\n\nStatus: With the testers",
            "2.0.0\n\n_Awaiting approval_",
            "2.0.0\n### In QA",
            "2.0.0\n### Fixed (not yet deployed)",
            "Next up (in review)\n### 2.0.0",
        ],
        prerelease=["2.0.0-rc.1 - 2024-03-15", "2.0b2", "2.0.0 Beta 3", "2.0.0 (public beta)", "2.0.0-M1"],
        withdrawn=[
            "[2.0.0] - 2024-03-15 [YANKED]",
            "2.0.0 (Rolled Back)",
            "2.0.0 (hotfix, rolled back)",
            "2.0.0 - pulled due to a crash",
            "2.0.0 - 2024-03-15 - *DO NOT USE*",
            "~~2.0.0~~ - 2024-03-15",
            "~~2.0.0 - 2024-03-15~~\n### Fixed",
            "2.0.0\n\n> This release was pulled from the store.",
            "2.0.0\n\n**Yanked**: it lost data.",
            "2.0.0\n### ~~Fixed~~",
            "2.0.0\n### Rolled back",
            "2.0.1\n- Version 2.0.0 was yanked.\n## 2.0.0",
            "2.0.1\n- Rolled back to 0.9.0.\n## 2.0.0",
        ],
        shipped=[
            *(
                f"2.0.0 ({remark})"
                for remark in ("Hardy Heron", "LTS", "iOS only", "Android and web", "Spring")
            ),
            *(
                f"2.0.0 ({remark})"
                for remark in ("security release", "thanks to Ada", "@ada", "build 12", "'ash'")
            ),
            "2.0.0 - faster sync",
            "2.0.0 - Revoked tokens",
            "2.0.0 (rolled out 2024-03-15)",
            "2.0.0 ~~(in QA)~~",
            "2.0.0 - ~~March 3, 2099~~ 2024-03-15",
            "2.0.0\n### Optimized",
            "2.0.0\n### Testing",
            "2.0.0\n- Reverted in 2.0.1: dark mode",
            "2.0.0b",
            f"2.0.0 - {dt.date.today()}",
        ],
    ),
)
def test_what_a_heading_says(read, heading, state):
    assert states(read(f"# Changelog\n## {heading}\n- {FIX}\n{OLD}")) == [state]


@pytest.mark.parametrize(
    ("entry", "state"),
    cases(
        unreleased=[
            "{} (in QA)",
            "{} (postponed) (#9)",
            "[WIP] {}",
            "[ ] {}",
            "{} - not yet released",
            "{} (beta only)",
            "{} (behind a feature flag)",
            "{}, behind the new_timer flag",
            "{} behind a feature flag (#9)",
            "[Feature-flagged] {}",
            "{}. It is disabled by default.",
            "{} (opt-in)",
            "{} (enabled for 10% of customers)",
        ],
        withdrawn=[
            "~~{}~~",
            "{} (rolled back)",
            "{}. This was reverted in 2.0.1.",
            "[Reverted] {}",
            "{} (rolled back in 10.2)",
            "{} (pulled on June 12)",
            "{} (REVERTED 2025-06-03)",
            "~~{}~~ (it did not work, and we are still looking into why)",
        ],
        shipped=[
            *(
                "{} (in Safari)",
                "{} (reported by Ada)",
                "{} (regressed in 1.9)",
                "{} (beta)",
                "{} (confirmed)",
            ),
            *("fix(review): {}", "{} (pulled from upstream)", "{} when settings were reverted", "[Tuned] {}"),
            *("Feature flags: {}", "{} when behind a flag", "{} (behind a proxy)"),
            *("{} for (nested) jobs", "Revert button: {}", "{} ~~on Mondays~~", "Pending orders: {}"),
        ],
    ),
)
def test_what_an_entry_says(read, entry, state):
    records = read(f"## 2.0.0\n- {entry.format(FIX)}\n- Added a lamp.\n{OLD}")
    assert (states(records), states(records, "lamp")) == ([state], [""])


def test_a_feature_can_ship_switched_off_but_a_fix_cannot(read):
    text = "## 2.0.0\n### Added\n- A lamp (off by default)\n### Fixed\n- A slow timer (off by default)\n"
    records = read(text + OLD)
    assert (states(records), states(records, "lamp")) == (["unreleased"], [""])


def test_a_remark_inside_the_versions_brackets(read):
    records = read(f"## [2.0.0 - paused]\n- {FIX}\n")
    assert [(record.release, record.held_back) for record in records] == [("2.0.0", "unreleased")]


def test_a_nested_bullet_and_its_parent_fall_together(read):
    records = read(f"## 2.0.0\n- ~~Oven~~\n  - Door shuts\n- {FIX}\n  - Reverted in 2.0.1\n- Lamp\n")
    assert [record.held_back for record in records] == ["withdrawn"] * 4 + [""]


def test_a_tables_status_column(read):
    rows = "| 2.1 | With QA | a | iOS |\n| 2.0 | Rolled back | b | All |\n| 1.0 | Released | c | Web |"
    records = read(f"| Version | Status | Changes | Platform |\n|-|-|-|-|\n{rows}")
    assert [(r.held_back, r.applies_to) for r in records] == [
        ("unreleased", "iOS"),
        ("withdrawn", ""),
        ("", "Web"),
    ]


@pytest.mark.parametrize("name", ["help.md", "known-issues.md"])
def test_struck_text_outside_a_changelog_is_no_record(read, name):
    text = "# Post\n- ~~Free over $5~~\n  - Abroad too\n- Keep the box.\n## ~~Old rates~~\nPost is free.\n"
    assert [record.text for record in read(text, name)] == ["Keep the box."]


@pytest.mark.parametrize(
    ("versions", "state"),
    [
        (["2.0.0", "2.0.0rc1", "1.0.0"], ""),
        (["2.1.0", "2.0.0-beta.1"], ""),
        (["1.9.1", "2.0.0rc1", "1.9.0"], "prerelease"),
        (["2.0.0 - 2099-01-01", "2.0.0rc1", "1.0.0"], "prerelease"),
        (["2.0.0 [YANKED]", "2.0.0rc1", "1.0.0"], "prerelease"),
        (["1.0.0-beta.9", "1.0.0-beta.8"], ""),
        (["2.0.0-beta.2", "2.0.0-beta.1"], "prerelease"),
        (["@kiln/web@3.0.0", "@kiln/server@2.0.0-rc.1", "@kiln/server@1.0.0"], "prerelease"),
    ],
)
def test_a_prerelease_ships_with_the_next_stable_release(read, versions, state):
    text = "".join(
        f"## {version}\n- {FIX if n == 1 else 'No changes.'}\n" for n, version in enumerate(versions)
    )
    assert states(read(text)) == [state]


def test_a_file_for_each_release_is_one_history(read):
    read(f"- {FIX}\n", "releases/v2.0.0-rc.1.md")
    assert states(read("- No changes.\n", "other/v2.0.0.md")) == ["prerelease"]
    assert states(read("- No changes.\n", "releases/v2.0.0.md")) == [""]


REVERTS = [
    f'Revert "{FIX}"',
    "Revert #71, which broke the lamp (#80)",
    "Reverted the fix for the slow oven timer, because it broke the lamp.",
    "Rolled back the timer fix.",
    "The oven timer fix has been backed out.",
    "1a2b3c4: revert: oven timer running slow",
    "We had to remove the oven timer fix.",
]


@pytest.mark.parametrize("revert", REVERTS)
@pytest.mark.parametrize("between", ["", "## 2.0.0\n"])
def test_a_reverted_fix_is_withdrawn_and_nothing_else_is(read, revert, between):
    records = read(f"## 2.0.1\n- {revert}\n{between}- {FIX}\n- Fixed the oven door.\n- Added a lamp.\n{OLD}")
    assert [record.held_back for record in records] == ["", "withdrawn", "", "", ""]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## 2.2\n- {fix}\n## 2.1\n- {revert}\n## 2.0\n- {fix}", ["", "", "withdrawn"]),
        ("## 2.0\n- {fix}\n## 2.1\n- {revert}\n## 2.2\n- {fix}", ["withdrawn", "", ""]),
        ("## 2.0\n- {fix}\n- {revert}\n- {fix}", ["withdrawn", "", ""]),
        ('## 2.0\n- Reapply "{fix}"\n- {revert}\n- {fix}', ["", "", "withdrawn"]),
        ("## Unreleased\n- {revert}\n## 2.0\n- {fix}", ["unreleased", ""]),
        ("## 2.1\n### Reverts\n- {fix}\n## 2.0\n- {fix}", ["withdrawn", "withdrawn"]),
        ("## 2.1\n### Reverted\n- {revert}\n## 2.0\n- {fix}", ["", "withdrawn"]),
        ("## 2.1\n### Android\n- {revert}\n## 2.0\n- {fix}", ["", "withdrawn"]),
        ("## iOS 2.1\n- {revert}\n## Android 2.0\n- {fix}", ["", ""]),
    ],
)
def test_a_revert_reaches_only_what_came_before_it(read, text, expected):
    assert states(read(text.format(fix=FIX, revert=REVERTS[0]))) == expected


@pytest.mark.parametrize(
    ("name", "headings", "applies_to"),
    [
        ("CHANGELOG.md", "# Changelog\n## 1.0\n### Fixed\n#### Editor", ""),
        ("CHANGELOG.md", "# Release notes\n## Older releases\n### 1.0 (Hardy Heron)\n#### Web clipper", ""),
        ("CHANGELOG.md", "## @kiln/server@1.0.0 - 2024-03-15", "@kiln/server"),
        ("CHANGELOG.md", "## iOS 4.2", "iOS"),
        ("CHANGELOG.md", "## 4.2 (iOS only)", "iOS"),
        ("CHANGELOG.md", "## 1.0\n### Android fixes", "Android"),
        ("CHANGELOG.md", "## 1.0\n**Windows and Linux**\n", "Windows and Linux"),
        ("CHANGELOG.md", "# What's new in Kiln\n## 1.0\n### Desktop app\n#### Fixed", "Kiln > Desktop app"),
        ("CHANGELOG.md", "# Changelog\n## Server\n### 1.0", "Server"),
        ("MOBILE-CHANGELOG.md", "# Changelog\n## Android app 6.0.1 - 2024-03-15", "MOBILE > Android app"),
        ("packages/oven/CHANGELOG.md", "# @kiln/oven\n## 1.0", "@kiln/oven"),
        ("docs/ios/v1.0.md", "", "ios"),
    ],
)
def test_what_an_entry_applies_to(read, name, headings, applies_to):
    assert read(f"{headings}\n- {FIX}\n", name)[-1].applies_to == applies_to


@given(st.permutations(range(5)), st.integers(0, 4), st.integers(0, 4))
def test_the_order_of_releases_in_a_file_changes_nothing(tmp_path_factory, order, fixed_in, reverted_in):
    file = tmp_path_factory.getbasetemp() / "NEWS.md"
    lines = {fixed_in: f"- {FIX}\n"}
    lines[reverted_in] = f"{lines.get(reverted_in, '')}- {REVERTS[0]}\n"
    file.write_text("".join(f"## 1.{n}\n- Baked.\n{lines.get(n, '')}" for n in order))
    [fix] = [record for record in read_corpus(file) if record.text == FIX]
    assert fix.shipped == (reverted_in < fixed_in)
