import datetime as dt
import json
from graphlib import TopologicalSorter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from triage_swarm.cli.main import main
from triage_swarm.evidence import embeddings
from triage_swarm.evidence.exports import read_export
from triage_swarm.evidence.similar import find_similar, group_topics
from triage_swarm.evidence.tickets import Ticket

CRASH = "Export to PDF crashes the editor"
FORM = "I confirm that I have read all of the guidelines and searched every existing report before writing."
SUBJECTS = ["Invoice missing", "Dark theme unreadable", "Calendar doubled", "Password forgotten"]


def day(number):
    return None if number is None else dt.datetime(2026, 1, 1, tzinfo=dt.UTC) + dt.timedelta(days=number)


def ticket(name, title=CRASH, body="", on=0, **fields):
    return Ticket(id=name, title=title, body=body, created=day(on), **fields)


def ids(found):
    return {name: [candidate.id for candidate in candidates] for name, candidates in found.items()}


def grouped(tickets, embedder):
    return [[member.id for member in group] for group in group_topics(tickets, embedder)]


def test_the_original_comes_first_with_its_matching_lines(embedder):
    history = [
        ticket("1", "Cannot save", "It was fine before. Saving shows error E4012 at once."),
        ticket("2", "Cannot print"),
    ]
    new = ticket("3", "Broken", "Hello,\nI get error E4012 on saving.", on=1)
    first = find_similar([new], history, embedder)["3"][0]
    assert (first.id, first.likely) == ("1", False)
    assert first.ticket_line == "I get error E4012 on saving."
    assert first.candidate_line == "Saving shows error E4012 at once."


@pytest.mark.parametrize("days", [(1, 2, 3), (1, 1, 1), (None, None, None), (1, None, 3)])
def test_only_older_tickets_are_suggested(embedder, days):
    tickets = [ticket(name, on=on) for name, on in zip(["T-9", "T-10", "T-11"], days, strict=True)]
    found = find_similar(tickets, tickets[::-1], embedder)
    assert ids(found) == {"T-9": [], "T-10": ["T-9"], "T-11": ["T-9", "T-10"]}
    assert [candidate.likely for candidate in found["T-11"]] == [True, False]


def test_an_inbox_without_dates_is_newer_than_history(embedder):
    assert ids(find_similar([ticket("1", on=None)], [ticket("900")], embedder)) == {"1": ["900"]}


@settings(max_examples=20)
@given(st.lists(st.tuples(st.none() | st.integers(0, 2), st.integers(0, 5)), min_size=2, max_size=6))
def test_suggestions_close_no_cycle_even_with_the_trackers_links(new_embedder, rows):
    inbox = [ticket(str(n), on=on) for n, (on, _) in enumerate(rows)]
    marked = [ticket(f"old-{n}", on=-1, duplicate_of=(str(link),)) for n, (_, link) in enumerate(rows)]
    links = ids(find_similar(inbox, inbox + marked, new_embedder(), top=20))
    links |= {past.id: past.duplicate_of for past in marked}
    assert set(TopologicalSorter(links).static_order()) >= set(links)


def test_recent_and_open_tickets_win_among_equals_but_not_over_a_copy(embedder):
    near = "Export to PDF crashes"
    history = [ticket("old", near, on=-900), ticket("closed", near, on=-90, resolved=day(-80))]
    history += [ticket("open", near, on=-90), ticket("copy", on=-3000, resolved=day(-2999))]
    assert ids(find_similar([ticket("new")], history, embedder, 4))["new"] == [
        "copy",
        "open",
        "old",
        "closed",
    ]


def test_a_closing_date_in_the_future_changes_nothing(embedder):
    def search(resolved):
        return find_similar([ticket("2", on=5)], [ticket("1", "PDF crashes", resolved=resolved)], embedder)

    assert search(day(400)) == search(None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Update the bundled image library to 4.1", "Update the bundled image library to 4.2"),
        ("iOS: the map view ignores its zoom level", "Android: the map view ignores its zoom level"),
        ("Help", "Help"),
    ],
)
def test_false_twins_are_suggested_but_not_likely(embedder, old, new):
    body = "" if old == "Help" else "This is needed for the next release of our own product."
    (candidate,) = find_similar([ticket("2", new, body, on=1)], [ticket("1", old, body)], embedder)["2"]
    assert candidate.score > 0.7
    assert not candidate.likely


def test_a_shared_template_makes_nothing_alike(embedder):
    filled = [
        ticket(str(n), f"Web form support request: {title}", f"{FORM}\n- [x] Latest version", on=n)
        for n, title in enumerate(SUBJECTS)
    ]
    assert all(c.score < 0.1 for c in find_similar(filled[3:], filled[:3], embedder)["3"])
    assert len(grouped(filled, embedder)) == 4


def test_a_symptom_that_many_report_is_no_template(embedder):
    symptom = "The upload stalls halfway and the progress bar never moves again."
    titles = ["Upload stalls", "Progress bar stuck", "Stalls halfway", "My upload never ends"]
    assert len(grouped([ticket(title, title, symptom) for title in titles], embedder)) == 1


def test_topics_do_not_chain_or_depend_on_order(embedder):
    chain = [ticket(str(n), " ".join(f"w{word}" for word in range(n, n + 10))) for n in range(30)]
    groups = grouped(chain, embedder)
    assert 1 < max(map(len, groups)) <= 8
    assert sorted(map(sorted, groups)) == sorted(map(sorted, grouped(chain[::-1], embedder)))
    assert sum(map(len, groups)) == 30


def test_a_large_spike_is_one_topic(embedder):
    tickets = [ticket(str(n), CRASH if n % 2 else f"a{n} b{n} c{n} d{n}") for n in range(300)]
    assert sorted(map(len, grouped(tickets, embedder))) == [1] * 150 + [150]
    assert grouped([], embedder) == []


@pytest.mark.needs_models
def test_the_demo_inbox_has_one_spike():
    inbox = read_export(Path(__file__).parents[2] / "corpus" / "inbox.csv").tickets
    spike, *others = sorted(group_topics(inbox, embeddings.LocalEmbedder()), key=len, reverse=True)
    assert spike == [ticket for ticket in inbox if "shared notebook" in ticket.title.lower()]
    assert len(spike) == 7
    assert max(map(len, others)) <= 2


def best(embedder, new, *history):
    return find_similar([new], history, embedder)[new.id][0]


def closed_copy(name, *originals):
    return ticket(name, on=1, status="Closed", resolution="Duplicate", duplicate_of=originals)


def test_closed_copies_lead_to_their_original_once(embedder):
    history = [ticket("1", "Editor dies", status="Open"), closed_copy("2", "1"), closed_copy("3", "2")]
    (only,) = find_similar([ticket("4", on=2)], history, embedder)["4"]
    assert (only.id, only.via, only.likely) == ("1", "2", True)


def test_a_copy_with_no_link_gives_way_only_to_a_likely_open_ticket(embedder):
    new, copy = ticket("4", on=2), closed_copy("2", "not exported")
    match = best(embedder, new, copy, ticket("1", f"{CRASH} today"))
    assert (match.id, match.likely) == ("1", True)
    assert best(embedder, new, copy, ticket("1", "Editor dies")).id == "2"


def test_copies_that_name_each_other_end_the_search(embedder):
    assert best(embedder, ticket("4", on=2), closed_copy("1", "2"), closed_copy("2", "1")).id in "12"


@pytest.mark.parametrize(
    ("past", "runs", "came_back"),
    [
        ({"resolved": day(4)}, (), True),
        ({}, (), True),
        ({"fix_versions": ("v2.1",)}, ("2.1.0",), True),
        ({"fix_versions": ("2.10",)}, ("2.9",), False),
        ({"fix_versions": ("2.1",), "unreleased_versions": ("2.1",)}, (), False),
        ({"resolved": day(6)}, (), False),
        ({"resolution": "Won't Fix"}, (), False),
        ({"status": "Reopened"}, (), False),
    ],
)
def test_a_match_whose_fix_the_customer_should_have_is_a_possible_regression(embedder, past, runs, came_back):
    fixed = ticket("1", **{"status": "Closed", "resolution": "Fixed"} | past)
    match = best(embedder, ticket("2", on=5, versions=runs), fixed)
    assert (match.possible_regression, match.likely) == (came_back, not came_back)


@pytest.mark.parametrize(
    ("old", "new", "likely"),
    [
        ("The log says that the licence has expired.", "The log says that the disk is full.", False),
        ("It is because my font is missing.", "It is due to a huge image.", False),
        ("I get error 502.", "I get error 413.", False),
        ("```\nKeyError\n```", "```\nMemoryError\n```", False),
        ("It fails with the error: access denied", "It fails with the error: timed out", False),
        ("I get error 502.", "It shows HTTP 502.", True),
        ("It says the disk is full.", "The message is: no room on disk.", True),
        ("It says the disk is full.", "Please help.", True),
    ],
)
def test_a_likely_duplicate_states_no_other_cause(embedder, old, new, likely):
    steps = "Open any long document, choose Export, pick PDF, wait ten seconds, watch the window vanish.\n"
    match = best(embedder, ticket("2", body=steps + new, on=1), ticket("1", body=steps + old))
    assert match.score > 0.7 and match.likely == likely


def test_the_command(tmp_path, monkeypatch, capsys, new_embedder):
    monkeypatch.setattr(embeddings, "LocalEmbedder", new_embedder)
    monkeypatch.setenv("TRIAGE_SWARM_CACHE", str(tmp_path))
    path = tmp_path / "tickets.csv"
    path.write_text(f"id,Betreff,created\n1,{CRASH},01/02/2026\n2,{CRASH} \x1b[2J,02/01/2026\n,,x\n")
    command = ["similar", str(path), "--history", str(path), "--column", "title=Betreff"]

    assert main(command) == 2
    assert "--date-order" in capsys.readouterr().err
    assert main([*command, "--date-order", "dmy", "--json"]) == 0
    out, err = capsys.readouterr()
    rows = [json.loads(line) for line in out.splitlines()]
    assert [(row["id"], [c["id"] for c in row["candidates"]]) for row in rows] == [("1", ["2"]), ("2", [])]
    assert "skipped line 4" in err
    assert (tmp_path / "index" / "triage-swarm-v1").is_dir()
    assert main([*command, "--date-order", "mdy"]) == 0
    out = capsys.readouterr().out
    assert "[likely duplicate]" in out
    assert "\x1b" not in out
