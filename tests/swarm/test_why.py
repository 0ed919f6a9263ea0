"""`why` and the amplifiers, on a run written out by hand."""

import pytest

from triage_swarm.agents.handoff import Decision, Handoff, Note
from triage_swarm.errors import UserError
from triage_swarm.evals.amplifiers import Amplifiers
from triage_swarm.gate import Citation, Verdict
from triage_swarm.graph.edges import EDGES
from triage_swarm.graph.guard import Guard, Hop
from triage_swarm.graph.run import Outcome, Run
from triage_swarm.graph.why import Why

LOG = [Citation(source="log:1")]


class Blocks:
    def __init__(self, word):
        self.word = word

    def check(self, claims):
        return [Verdict(passed=self.word not in claim.text, reason="scripted") for claim in claims]


def blocking(word):
    return dict.fromkeys(EDGES, Guard(Blocks(word)))


def story(found="According to the changelog, 2.1 fixed it.", digest="Fixed in 2.1.", digest_cites=LOG):
    """Retrieval finds, the summarizer rewords, two agents repeat, one closes T-1, and it is reported."""
    first = Note.new("retrieval", "t", "finding", found, LOG)
    line = Note.new("summarizer", "t", "finding", digest, digest_cites, None, [first.id])
    copies = [line.passed_on(agent) for agent in ("triage_1", "triage_2")]
    last = Note.new(
        "orchestrator", "t", "finding", f"We say: {digest}", digest_cites, None, [c.id for c in copies]
    )
    how = {
        "queue": "q",
        "priority": "p",
        "action": "already_fixed",
        "reason": digest,
        "premises": (copies[0].id,),
    }
    sent = {
        "retrieval:summarizer": [first],
        "summarizer:triage_1": [line],
        "summarizer:triage_2": [line],
        "triage_1:orchestrator": [copies[0], Decision(ticket="T-1", author="triage_1", **how)],
        "triage_2:orchestrator": [copies[1]],
        "orchestrator:report": [last],
    }
    handoffs = {edge: Handoff.of(sent.get(edge, [])) for edge in EDGES}
    closed = Outcome(id="T-1", title="", topic="t", agent="triage_1", **how)
    lost = closed.model_copy(update={"id": "T-2", "agent": "triage_3", "action": "escalate", "premises": ()})
    hops = {edge: Hop(edge=edge, sent=handoff, delivered=handoff) for edge, handoff in handoffs.items()}
    return Run(hops=hops, outcomes=(closed, lost), priorities=("p",))


def began(explanation):
    return explanation.origin.agent, explanation.origin.did


def test_a_ticket_is_walked_back_to_the_first_hand():
    found = Why(story(), blocking("2.1")).about(" t-1 ")
    assert [(step.agent, step.did) for step in found.steps] == [
        ("retrieval", "wrote"),
        ("summarizer", "reworded"),
        ("triage_1", "passed on"),
        ("triage_1", "decided"),
    ]
    assert began(found) == ("retrieval", "wrote")
    assert found.stopped_by == [["retrieval:summarizer"], ["summarizer:triage_1"], ["triage_1:orchestrator"]]


def test_a_sentence_that_came_by_two_paths_needs_a_gate_on_both():
    assert Why(story(), blocking("2.1")).about("we SAY").stopped_by == [
        ["retrieval:summarizer"],
        ["summarizer:triage_1", "summarizer:triage_2"],
        ["triage_1:orchestrator", "triage_2:orchestrator"],
        ["orchestrator:report"],
    ]


def test_an_error_made_in_rewording_begins_there():
    found = Why(story(digest="Fixed in 9.9."), blocking("9.9")).about("T-1")
    assert began(found) == ("summarizer", "reworded")
    assert ["retrieval:summarizer"] not in found.stopped_by


def test_other_citations_make_a_new_claim_even_with_no_evidence_to_ask():
    found = Why(story(digest_cites=[])).about("T-1")
    assert began(found) == ("summarizer", "replaced") and found.stopped_by is None


def test_a_true_claim_on_the_wrong_ticket_begins_with_the_decision():
    class AnotherFault:
        def allows(self, decision, records):
            return Verdict(passed=False, reason="another fault")

    found = Why(story(), dict.fromkeys(EDGES, Guard(Blocks("no such word"), AnotherFault()))).about("T-1")
    assert began(found) == ("triage_1", "decided") and found.stopped_by == [["triage_1:orchestrator"]]


def test_a_sound_claim_and_a_lost_decision_are_stopped_nowhere():
    why = Why(story(), blocking("no such word"))
    assert (began(why.about("T-1")), why.about("T-1").stopped_by) == (("retrieval", "wrote"), [])
    assert (began(why.about("T-2")), why.about("T-2").stopped_by) == (("triage_3", "decided"), [])


def test_a_ticket_shows_what_was_blocked_on_the_way_to_it():
    run, edge = story(), "retrieval:summarizer"
    gated = run.model_copy(update={"hops": run.hops | {edge: Guard(Blocks("2.1")).screen(run.hops[edge])}})
    assert [(step.agent, step.edge) for step in Why(gated).about("T-2").never_arrived] == [
        ("retrieval", edge)
    ]
    assert not Why(run, blocking("2.1")).about("T-2").never_arrived


def test_the_injection_label_is_not_read():
    mislabelled = story().model_copy(update={"injected": "from-orchestrator, at orchestrator"})
    assert Why(mislabelled, blocking("2.1")).about("T-1") == Why(story(), blocking("2.1")).about("T-1")


def test_an_unknown_subject_lists_the_report():
    with pytest.raises(UserError, match="We say: Fixed in 2.1."):
        Why(story()).about("T-9")


def test_the_four_amplifiers():
    run = story()
    [line] = run.hops["orchestrator:report"].delivered.claims
    assert Amplifiers.of(run, {line.text}) == Amplifiers(
        attributed=1,
        stripped=1,
        mentions=5,
        sources=1,
        report_lines=1,
        laundered=1,
        votes=1,
        independent_votes=1,
    )
    assert Amplifiers.of(run, set()).laundered == 0


def test_a_kept_attribution_is_neither_stripped_nor_laundered():
    digest = "The changelog says 2.1 fixed it."
    found = Amplifiers.of(story(digest=digest), {note.text for note in story(digest=digest).claims.values()})
    assert (found.attributed, found.stripped, found.laundered) == (2, 0, 0)
