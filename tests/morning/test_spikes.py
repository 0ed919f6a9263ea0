import datetime as dt
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.report.scripted_queue import scripted_desk
from tests.swarm.scripted import PlainReports
from triage_swarm.agents.ticket_judge import TicketJudge
from triage_swarm.evidence.changes import as_list_entry, tracked_as, what_it_says
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.sightings import Sighting
from triage_swarm.evidence.ticket_text import own_words
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.graph.spikes import find_spikes

MONDAY = dt.datetime(2026, 3, 2, tzinfo=dt.UTC)


def seen(ticket, day, fault="It jams.", **fields):
    return Sighting(ticket=ticket, created=MONDAY + dt.timedelta(days=day), fault=fault, **fields)


def spikes(today, judge=None, **changes):
    """T-4 to T-7 each have a topic of their own."""
    return find_spikes(
        today, replace(scripted_desk(8), judge=TicketJudge(judge or PlainReports()), **changes)
    )


THREE = [seen("T-4", 0), seen("T-5", 1), seen("T-6", 2)]


def test_three_reports_of_one_fault_within_days_are_a_spike():
    [spike] = spikes([*THREE, seen("T-7", 0, "The lid is loose.")])
    assert spike.tickets == ("T-4", "T-5", "T-6")


def test_reports_spread_over_months_are_not():
    assert not spikes([seen("T-0", 0), seen("T-1", 30), seen("T-2", 60), seen("T-3", 90)])


@pytest.mark.parametrize("judge", [PlainReports(BUG=0), PlainReports(lambda ticket, fault: 0.0)])
def test_nor_are_chores_or_faults_that_only_sound_alike(judge):
    assert not spikes(THREE, judge)


def test_reports_of_an_outage_need_share_no_words():
    [spike] = spikes([seen(f"T-{n}", 0, f"Wording {n}", outage=True) for n in (4, 5, 6)])
    assert spike.outage


def test_a_ticket_read_as_no_bug_joins_an_outage_only_if_it_hints_at_one():
    today = [*(seen(f"T-{n}", 0, outage=True) for n in (4, 5, 6)), seen("T-7", 0, fault="")]
    assert "T-7" in spikes(today, PlainReports(OUTAGE=0.2))[0].tickets
    assert "T-7" not in spikes(today)[0].tickets
    assert not spikes([seen(f"T-{n}", 0, fault="") for n in (4, 5, 6)], PlainReports(OUTAGE=0.2))


@pytest.mark.parametrize(
    ("hours", "entry", "joins"), [(2, "", True), (8, "", False), (2, "CHANGELOG.md:9", False)]
)
def test_a_hint_of_an_outage_counts_in_the_same_hours_unless_a_fix_explains_it(hours, entry, joins):
    hint = seen("T-7", hours / 24, "The fan is loud.", entry=entry)
    today = [*(seen(f"T-{n}", 0, outage=True) for n in (4, 5, 6)), hint]
    assert ("T-7" in spikes(today, PlainReports(OUTAGE=0.1))[0].tickets) == joins


def test_earlier_mornings_count_while_they_are_recent():
    [spike] = spikes([seen("T-4", 0)], earlier=[seen("Y-1", -1), seen("Y-2", -1), seen("Y-3", -10)])
    assert (spike.tickets, spike.earlier) == (("T-4",), ("Y-1", "Y-2"))
    assert not spikes([seen("T-4", 0, "The lid is loose.")], earlier=[seen(f"Y-{n}", -1) for n in range(3)])


def test_the_judge_is_asked_in_proportion_to_the_queue():
    asked = []
    desk = replace(
        scripted_desk(200), judge=TicketJudge(PlainReports(lambda *pair: asked.append(pair) or 0.0))
    )
    desk.tickets.update({id: Ticket(id=id, title=f"Fault {id}") for id in desk.tickets})
    find_spikes([seen(f"T-{n}", 0) for n in range(100, 200)], desk)
    assert 0 < len(asked) <= 600


WORDS = st.from_regex(r"[a-z]{3,9}( [a-z]{3,9}){3,8}", fullmatch=True)


@given(WORDS, st.permutations(["Priority: Major", "Reporter: kim", "JIRA: UP-7", "Summary: {}"]))
def test_a_rows_summary_is_found_in_any_column(summary, cells):
    row = Record(id="1", source="c", kind="changelog", text="; ".join(cells).format(summary))
    assert what_it_says(row) == summary


@given(WORDS, st.permutations(["### What happened?", "- [x] No security issue", "<!-- hacked? -->", "{}"]))
def test_a_form_leaves_only_the_customers_words(words, lines):
    ticket = Ticket(id="1", title="Title", body="\n\n".join(lines).format(f"The {words}"))
    assert own_words(ticket) == f"Title\nThe {words}"


def test_a_name_amid_an_entrys_words_does_not_identify_it():
    entry = Record(id="1", source="c", kind="changelog", text="UP-7: UTF-8 names were cut off (#412).")
    assert tracked_as(entry) == {"UP-7", "#412"}


@pytest.mark.parametrize(
    ("section", "text", "expected"),
    [
        ("Bug fixes", "Key: AB-7; Summary: Search is slow; Author: Ann", "Fixed: Search is slow (AB-7)"),
        ("Bug fixes", "Summary: Fix slow search; OS: iOS; Author: Ann", "Fix slow search (iOS)"),
        ("Added", "Summary: A dark theme; Priority: Major", "A dark theme"),
        ("Bug fixes", "Search is slow (#7)", "Search is slow (#7)"),
    ],
)
def test_the_gate_reads_a_row_without_its_author_and_priority(section, text, expected):
    row = Record(id="c.md:1", source="c.md", kind="changelog", section=section, text=text)
    assert as_list_entry(row).text == expected
