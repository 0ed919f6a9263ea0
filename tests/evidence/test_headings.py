import datetime as dt

import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage_swarm.evidence.headings import read_release, read_status
from triage_swarm.evidence.release_dates import read_date

DAY = dt.date(2024, 3, 15)


@pytest.mark.parametrize(
    ("heading", "version", "date"),
    [
        ("[1.2.10] - 2024-03-15", "1.2.10", DAY),
        ("1.2.0 (15th March, 2024)", "1.2.0", DAY),
        ("v1.2.0 (2024/03/15 10:20 +00:00)", "1.2.0", DAY),
        ("1.2.0-rc.1 / 2024-03-15", "1.2.0-rc.1", DAY),
        ("1.2.0. / 2024-03-15", "1.2.0", DAY),
        ("Version 1.2 beta 3", "1.2-beta-3", None),
        ("Kiln SDK 5.1.1.GA - 15 March 2024", "5.1.1", DAY),
        ("2024-03-15, Version 20.1.0 'Iron' (LTS), @someone", "20.1.0", DAY),
        ("CHANGES FROM 3.7b TO 3.7c", "3.7c", None),
        ("Major changes between Kiln 1.0 and Kiln 1.1 [15 Mar 2024]", "1.1", DAY),
        ("Noteworthy changes in release 9.4 (2024-03-15) [stable]", "9.4", DAY),
        ("CHANGES WITH 252:", "252", None),
        ("2024.3.1", "2024.3.1", None),
        ("2024.3.1 (March 15, 2024)", "2024.3.1", DAY),
        ("@kiln/core@2.0.1", "2.0.1", None),
        ("2.1.0: Scheduled exports", "2.1.0", None),
        ("v2.1.0 - Save as draft (15.03.2024)", "2.1.0", DAY),
        ("0.13.0.dev1 (Mar 15, 2024)", "0.13.0.dev1", DAY),
        ("Friday, March 15, 2024", None, DAY),
        ("Version 3.0 (March 2024)", "3.0", None),
    ],
)
def test_releases_whose_heading_holds_nothing_back(heading, version, date):
    release = read_release(heading)
    assert (release.version, read_date(release.date, None), release.marked) == (version, date, "")


@pytest.mark.parametrize(
    ("heading", "version"),
    [
        ("[Unreleased]", None),
        ("Unreleased Changes", None),
        ("main / (unreleased)", None),
        ("dev", None),
        ("Upcoming", None),
        ("Next release", None),
        ("Changes since 2.3.2", None),
        ("2.0.0 - TBD", "2.0.0"),
        ("2.0.0 - 2024-xx-xx", "2.0.0"),
        ("2.0.0 (planned for Q3 2025)", "2.0.0"),
        ("2.0.0 (expected March 15, 2024)", "2.0.0"),
        ("2.0.0 (coming in spring)", "2.0.0"),
        ("Upcoming release: 2.0.0", "2.0.0"),
        ("Version 2.0.0 (in development)", "2.0.0"),
        ("2.0.0 - main", "2.0.0"),
        ("2.0.0-SNAPSHOT", "2.0.0-SNAPSHOT"),
        ("2.0.0.dev0", "2.0.0.dev0"),
        ("[2.0.0] - 2024-03-15 [YANKED]", "2.0.0"),
    ],
)
def test_releases_that_are_not_out(heading, version):
    release = read_release(heading)
    assert (release.version, bool(release.held_back)) == (version, True)


@pytest.mark.parametrize(
    "heading",
    ["Upgrading to 2.0", "Removal of API v1", "Step 2", "Version 2.3 and later", "Main menu", "Draft emails"],
)
def test_headings_that_open_no_release(heading):
    assert read_release(heading) is None


def test_a_date_below_a_heading_must_be_the_releases_own():
    assert read_status("Released 2024-03-15, codename Ash").date == "2024-03-15"
    assert read_status("This release is supported until 2024-03-15.") is None
    assert read_status("Fixed the pending badge.") is None
    assert read_status("This version is not yet released.").held_back == "unreleased"


def test_an_ambiguous_date_is_not_guessed():
    assert read_date("03/04/2024", None) is None
    assert read_date("03/04/2024", True) == dt.date(2024, 4, 3)
    assert read_date("2024-02-31", None) is None


@given(
    st.lists(st.integers(0, 300), min_size=2, max_size=4),
    st.dates(dt.date(1990, 1, 1), dt.date(2090, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%d %B %Y", "%b %d, %Y", "%Y/%m/%d", "%d.%m.%Y", "%d-%b-%Y"]),
    st.sampled_from(["{} - {}", "[{}] ({})", "Version {} / {}", "v{}, released {}"]),
)
def test_any_version_and_date_come_back(numbers, day, spelling, layout):
    version = ".".join(map(str, numbers))
    release = read_release(layout.format(version, day.strftime(spelling)))
    assert (release.version, read_date(release.date, None)) == (version, day)
