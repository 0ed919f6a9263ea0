import pytest
from hypothesis import given
from hypothesis import strategies as st

from triage_swarm.evidence.statuses import Ending, ending, is_resolved
from triage_swarm.evidence.tickets import Ticket


def ticket(status="", resolution="", resolved=None):
    dates = {"created": "2026-03-02T10:00Z", "resolved": resolved}
    return Ticket(id="1", title="A", status=status, resolution=resolution, **dates)


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        (["solved"], Ending.CLOSED),
        (["6 - Resolved"], Ending.CLOSED),
        (["Closed Complete"], Ending.CLOSED),
        (["RESOLU"], Ending.CLOSED),
        (["已关闭"], Ending.CLOSED),
        (["CLOSED", "NOT_PLANNED"], Ending.CLOSED),
        (["Done", "Won’t Do"], Ending.CLOSED),
        (["Done", "Answered"], Ending.CLOSED),
        (["Shipped to Ann", "", "2026-03-02T00:00Z"], Ending.CLOSED),
        (["VERIFIED", "FIXED"], Ending.FIXED),
        (["closed", "completed"], Ending.FIXED),
        (["Done"], Ending.FIXED),
        (["Closed", "Duplicate"], Ending.DUPLICATE),
        (["Closed (duplicate)"], Ending.DUPLICATE),
        ([], Ending.OPEN),
        (["Not resolved"], Ending.OPEN),
        (["To be closed"], Ending.OPEN),
        (["Closedown planning"], Ending.OPEN),
        (["Resolved - awaiting customer"], Ending.OPEN),
        (["Re-opened", "Fixed", "2026-03-03T00:00Z"], Ending.OPEN),
        (["", "Unresolved"], Ending.OPEN),
        (["", "Nicht erledigt"], Ending.OPEN),
        (["", "1920x1080"], Ending.OPEN),
        (["", "", "1970-01-01T00:00Z"], Ending.OPEN),
    ],
)
def test_how_trackers_say_that_a_ticket_ended(fields, expected):
    assert ending(ticket(*fields)) is expected


@given(st.text(max_size=30), st.text(max_size=30))
def test_nothing_resolves_a_ticket_whose_status_is_open(more, resolution):
    assert not is_resolved(ticket(f"Open {more}", resolution, "2026-03-03T00:00Z"))
