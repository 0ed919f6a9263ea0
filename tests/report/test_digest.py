import csv
import io
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tests.report.made_up_morning import busy_morning, outcome, run_of
from tests.report.scripted_queue import MARKUP, scripted_desk, scripted_run
from triage_swarm.errors import UserError
from triage_swarm.evidence.sightings import Spike
from triage_swarm.report.digest import digest
from triage_swarm.report.page import Scene, run_page
from triage_swarm.report.queue_csv import queue_csv
from triage_swarm.report.trace import read_trace, trace


def sections(text):
    _, *parts = re.split(r"^## (.*)\n", text, flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def first_screen(run):
    return "\n".join(digest(run).splitlines()[:30])


def test_the_worst_news_comes_first():
    text = digest(busy_morning())
    assert "60 tickets: 2 spikes, 11 urgent, 21 closed. Since the last run: 1 new, 1 changed." in text
    assert list(sections(text)) == [
        "Spikes",
        "Urgent",
        "Closed",
        "Tell the customer",
        "Probably fixed: confirm",
        "Possible regression",
        "Other open tickets",
        "Totals",
    ]
    failed_fix, outage = sections(text)["Spikes"].strip().splitlines()
    assert "Release 4.2.0 claims to fix this, yet 5 tickets" in failed_fix and "7, 8, 9, 10, 11" in failed_fix
    assert "Outage, 7 tickets" in outage and "From earlier runs: Y-9" in outage
    assert sections(text)["Urgent"].startswith("\n- **16** (security, new) Odd sign-in.")


def test_every_closure_has_its_release_and_its_whole_reply():
    reply = "Please update. " * 100 + "Goodbye."
    run = run_of([outcome(n, action="already_fixed", release=f"4.{n}", reply=reply) for n in range(100)])
    closed = sections(digest(run))["Closed"]
    assert re.findall(r"\*\*(\d+)\*\*.*Fixed in 4\.\1\.", closed) == [str(n) for n in range(100)]
    assert closed.count(reply) == 100


@given(
    st.integers(0, 12),
    st.lists(st.sampled_from(["", "outage", "security", "legal"]), min_size=60, max_size=60),
)
def test_spikes_and_all_urgent_tickets_of_sixty_fit_the_first_screen(spike_count, kinds):
    outcomes = [outcome(f"T-{n}", urgent=kind) for n, kind in enumerate(kinds)]
    spikes = [
        Spike(about=f"Fault {n}", tickets=tuple(each.id for each in outcomes[3 * n : 3 * n + 3]))
        for n in range(spike_count)
    ]
    shown = first_screen(run_of(outcomes, spikes))
    assert {each.id for each in outcomes if each.urgent} <= set(re.findall(r"T-\d+", shown))
    assert all(f"{spike.about}." in shown for spike in spikes)


def test_five_thousand_tickets_keep_a_short_first_screen_and_lose_no_urgent_one():
    kinds = ["security", "outage", *[""] * 8]
    outcomes = [outcome(f"T-{n}", urgent=kinds[n % 10]) for n in range(5000)]
    spikes = [Spike(about=f"Fault {n}", tickets=(f"T-{n}", f"T-{n + 100}")) for n in range(100)]
    run = run_of(outcomes, spikes)
    parts = sections(digest(run))
    assert "**security:**" in first_screen(run) and "**outage:**" in first_screen(run)
    assert max(map(len, first_screen(run).splitlines())) < 600
    assert parts["Urgent, one by one"].count("**T-") == 1000
    assert parts["More spikes"].count("Fault") == 88
    assert len(parts["Other open tickets"].splitlines()) < 25


def test_a_fix_that_a_spike_belies_is_not_listed_as_known():
    run = scripted_run(scripted_desk(6), "none")
    still_open = tuple(each.model_copy(update={"action": "escalate"}) for each in run.outcomes)
    belied = run.spikes[0].model_copy(update={"claimed_fixed_in": "2.1.0"})
    for spikes, is_known in [(run.spikes, True), ((belied,), False)]:
        text = digest(run.model_copy(update={"outcomes": still_open, "spikes": spikes}))
        assert ("printer lid" in sections(text).get("What is known", "")) == is_known


def test_every_new_field_stays_text():
    hostile = f"[a](http://x.invalid) **b**\n## c {MARKUP}"
    fields = dict.fromkeys(["title", "fault", "urgent", "release", "reply", "reason"], hostile)
    outcomes = [
        outcome(hostile, follow_up="tell_customer", **fields),
        outcome(2, action="already_fixed", **fields),
    ]
    run = run_of(
        outcomes, [Spike(about=hostile, tickets=("2",), earlier=(hostile,), claimed_fixed_in=hostile)]
    )
    shown = MarkdownIt("commonmark").render(digest(run))
    assert not re.search("<(a|img|script|u)\\b|<strong>b|<h2>c|\x1b", shown)
    page = run_page(Scene([run]))
    assert page.count("<script>") == 1 and "<img" not in page and "<u>" not in page


def test_a_users_page_opens_with_the_morning_and_a_comparison_with_the_graph():
    def order(*runs):
        return re.findall(
            r'<h2>(Spikes|Urgent|Closed) |<section id="(tickets|cascade)"', run_page(Scene(runs))
        )

    assert list(map("".join, order(busy_morning()))) == ["Spikes", "Urgent", "Closed", "tickets", "cascade"]
    assert list(map("".join, order(busy_morning(), busy_morning()))) == ["cascade", "tickets"]


def test_the_spreadsheet_has_what_the_digest_has():
    rows = {row["id"]: row for row in csv.DictReader(io.StringIO(queue_csv(busy_morning())))}
    assert (rows["1"]["urgent"], rows["1"]["spike"]) == ("outage", "Ovens cannot be reached.")
    assert (rows["38"]["follow_up"], rows["38"]["release"]) == ("tell_customer", "4.3.0")
    assert rows["17"]["reply"].startswith("Thank you") and rows["16"]["since_last_run"] == "new"


def test_a_trace_keeps_the_whole_morning(tmp_path):
    (tmp_path / "trace.jsonl").write_text(trace([busy_morning()]))
    assert read_trace(tmp_path / "trace.jsonl") == [busy_morning()]


def test_a_trace_of_format_1_gains_its_spikes_and_its_urgent_tickets(tmp_path):
    nothing = {"claims": [], "decisions": [], "abstentions": []}
    lines = [{"type": "run", "format": 1, "priorities": ["P1", "P2"], "model": "m", "injected": ""}]
    for edge in busy_morning().hops:
        hop = {"edge": edge, "sent": nothing, "delivered": nothing, "gated": False, "verdicts": {}}
        lines.append({"type": "hop", **hop})
    for number, (topic, priority) in enumerate(zip("aaabb", ["P2", "P2", "P2", "P1", ""], strict=True)):
        ticket = {"id": f"T-{number}", "title": f"Fault {topic}", "topic": topic, "agent": "triage_1"}
        decided = {"queue": "bugs", "priority": priority, "action": "escalate", "reason": "None known."}
        lines.append(
            {"type": "outcome", **ticket, **decided, "premises": [], "citations": [], "duplicates": []}
        )
    path = tmp_path / "trace.jsonl"
    path.write_text("\n".join(map(json.dumps, lines)))
    [run] = read_trace(path)
    assert run.spikes == (Spike(about="Fault a", tickets=("T-0", "T-1", "T-2")),)
    assert [each.id for each in run.outcomes if each.urgent] == ["T-3"]
    assert "**T-3** (top priority)" in first_screen(run)

    path.write_text(json.dumps(lines[0] | {"format": 3}))
    with pytest.raises(UserError, match="upgrade"):
        read_trace(path)
