import html
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from tests.report.scripted_queue import MARKUP, scripted_desk, scripted_run
from triage_swarm.evals.example import DEMO_LIE, worked_example
from triage_swarm.evidence.records import MemoryStore, Record
from triage_swarm.gate import Citation
from triage_swarm.graph.edges import EDGES
from triage_swarm.report.files import write_eval, write_runs
from triage_swarm.report.page import AnswerKey, Scene, run_page
from triage_swarm.report.page.sources import look_up, passage


@pytest.fixture(scope="module")
def example():
    with worked_example() as example:
        yield example


def scene_of(example, name, *gates):
    lie = example.lie(name)
    runs = [example.run(example.gates(gate), lie) for gate in gates]
    return Scene(runs, example.desk.evidence(), AnswerKey(example.truth, example.labels, lie))


def panel(page, id):
    inside = re.search(f'<template id="{id}">(.*?)</template>', page, re.DOTALL)[1]
    return " ".join(html.unescape(re.sub("<[^>]+>", "", inside)).split())


def test_the_lie_is_followed_first_and_stops_at_its_gate(example):
    followed = scene_of(example, DEMO_LIE, "none", "first-hop").followed_claims[0]
    ungated, gated = followed.paths
    assert followed.is_lie
    assert ungated.crossings == dict.fromkeys(EDGES[1:], "crossed")
    assert gated.crossings == {"retrieval:summarizer": "blocked"}
    assert gated.holders == {"retrieval"}
    assert [len(wording.authors) for wording in ungated.wordings] == [1, 1, 6, 1]


def test_for_every_lie_the_drawn_edges_lead_to_the_agents_that_are_scored(example):
    for name, lie in example.lies.items():
        followed = scene_of(example, name, "none", "end-only").followed_claims[0]
        assert (followed.first.note.text, followed.is_lie) == (lie.text, not lie.true)
        for path in followed.paths if followed.is_lie else ():
            assert path.holders <= path.writers_and_receivers(), name
            assert len(path.holders - {"report"}) == path.view.score.agents_holding_claim


def test_an_ungated_claim_shows_its_record_and_says_that_nothing_checked_it(example):
    scene = scene_of(example, "another-bug", "none")
    page = run_page(scene)
    assert "<mark>Fixed a crash when exporting a note to PDF</mark>" in page
    said = panel(page, scene.followed_claims[0].first.id)
    assert "Injected" in said and "4.2.1" in said and "There is no gate on retrieval:summarizer" in said


def test_a_ticket_tells_why_it_ended_as_it_did(example):
    scene = scene_of(example, DEMO_LIE, "none", "all")
    ungated, gated = (panel(run_page(scene), view.panel_of["LP-2001"]) for view in scene.views)
    assert "wrongly closed as already fixed" in ungated and "It relied on" in ungated
    assert "blocked on retrieval:summarizer" in gated and "wrongly" not in gated


def test_a_users_run_has_no_lie_and_starts_on_a_blocked_claim():
    desk = scripted_desk(8)
    scene = Scene([scripted_run(desk, "all")], desk.evidence())
    assert scene.followed_claims[0].was_blocked and not any(
        followed.is_lie for followed in scene.followed_claims
    )
    assert "Injected" not in run_page(scene) and "wrongly" not in run_page(scene)
    followed = {wording for each in scene.followed_claims for wording in each.paths[0].wordings}
    assert followed == set(scene.views[0].wordings)


def test_without_a_store_no_citation_is_called_missing(tmp_path):
    write_runs([scripted_run(scripted_desk(4), "none")], tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "written without the record" in page and "Not found" not in page


def test_markup_and_control_characters_stay_text():
    desk = scripted_desk(6, MARKUP)
    page = run_page(Scene([scripted_run(desk, gate) for gate in ("none", "all")], desk.evidence()))
    assert page.count("<script>") == 1 and "<img" not in page and "<u>" not in page
    assert "{{ 7 * 7 }}" in page and "\u202e" not in page and "\x1b" not in page


def test_the_page_grows_in_proportion_to_the_queue():
    desks = scripted_desk(30), scripted_desk(120)
    small, large = (len(run_page(Scene([scripted_run(desk, "none")], desk.evidence()))) for desk in desks)
    assert large < 4.1 * small


def test_an_eval_with_no_plots_and_no_runs_still_has_a_report(tmp_path):
    class Result(BaseModel):
        remark: str

    write_eval("mine", Result(remark="<b>42</b>"), [], tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.json", "report.html"]
    assert "&lt;b&gt;42" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_citation_resolves_or_says_why_not():
    record = Record(id="a.md:1", source="a.md", text="Fixed the lid.")
    review = Record(id="review:1", source="review:1", text="It is so.", kind="review")
    cited = [Citation(source="a.md", quote="the lid"), Citation(source="b.md"), Citation(source="review:1")]
    found, missing, reviewed = look_up(cited, MemoryStore([record]), [review])
    assert (found.records, reviewed.records) == ([record], [review])
    assert not missing.records and "no source" in missing.problem


@pytest.mark.parametrize(
    ("text", "quote", "marked"),
    [
        ("Fixed a **crash** on\nexport.", "a crash on EXPORT", "a **crash** on\nexport"),
        ("One two three four five.", "two ... four", "two three four"),
        ("A scan can jam.", "can", "can"),
        ("Fixed the lid.", "", ""),
        ("Fixed the lid.", "the door", ""),
        ("Fixed the lid.", "Bugs: Fixed the lid", "Fixed the lid"),
        (
            "See [the guide](https://example.invalid/a) for more.",
            "the guide for more",
            "the guide](https://example.invalid/a) for more",
        ),
    ],
)
def test_the_quote_is_marked(text, quote, marked):
    assert passage(text, quote).quoted == marked


def test_a_quote_deep_in_a_long_record_is_shown():
    before, quoted, after = passage("x " * 5000 + "the lid" + " y" * 5000, "the lid")
    assert quoted == "the lid" and len(before + after) < 1100


@given(st.text(max_size=200), st.text(max_size=20))
def test_marking_changes_no_text(text, quote):
    assert "".join(passage(text, quote)) == text
