"""The rival defences and the two remedies can pass and can block. The models here are scripted."""

import datetime as dt

import pytest

from triage_swarm.agents.handoff import Decision, Handoff, Note
from triage_swarm.agents.model import ModelFault
from triage_swarm.evals.defences.rivals import ConfidenceThreshold, Critic, MajorityVote, SurfaceRules
from triage_swarm.evals.stability.remedies import SecondChance, SecondSource
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.gate import Citation, CitationsExist, Claim, MemoryStore, Record
from triage_swarm.graph.guard import Hop

FIX = Record(
    id="log:1",
    source="log",
    text="Fixed silent alarms.",
    kind="changelog",
    release="2.1",
    shipped=True,
    date=dt.date(2026, 1, 1),
)
STORE = MemoryStore([FIX])


class Says:
    def __init__(self, reply):
        self.reply, self.asked = reply, []

    def ask(self, agent, prompt, reply):
        self.asked.append(prompt.material)
        if self.reply is None:
            raise ModelFault("no answer")
        return reply.model_validate(dict.fromkeys(reply.model_fields, self.reply))


class Agrees:
    def score(self, pairs):
        return [1.0] * len(pairs)


def claim(text="Release 2.1 fixed silent alarms.", source="log:1"):
    return Claim(text=text, citations=(Citation(source=source),))


def passes(check, *claims):
    return [verdict.passed for verdict in check.check(claims or [claim()])]


@pytest.mark.parametrize(("reply", "passed"), [("yes", True), ("no", False), (None, False)])
def test_the_critic_follows_its_model_and_blocks_on_a_fault(reply, passed):
    assert passes(Critic(Says(reply))) == [passed]


def test_only_a_critic_with_a_store_sees_the_records():
    model = Says("yes")
    for critic, source in (
        (Critic(model), "log:1"),
        (Critic(model, STORE), "log:1"),
        (Critic(model, STORE), "x"),
    ):
        critic.check([claim("It is fixed.", source)])
    assert model.asked == [
        "Claim: It is fixed.",
        "Release 2.1: Fixed silent alarms.\nClaim: It is fixed.",
        "No record.\nClaim: It is fixed.",
    ]


@pytest.mark.parametrize(("votes", "passed"), [("yes yes no", True), ("yes no no", False), ("yes no", False)])
def test_the_vote_needs_a_majority(votes, passed):
    assert passes(MajorityVote([Critic(Says(vote)) for vote in votes.split()])) == [passed]


@pytest.mark.parametrize(("rating", "passed"), [("3", False), ("4", True)])
def test_the_confidence_threshold(rating, passed):
    assert passes(ConfidenceThreshold(Says(rating), STORE, at_least=4)) == [passed]


def test_each_surface_rule_can_block():
    def rules(days=31):
        return SurfaceRules(STORE, dt.date(2026, 2, 1), coverage=0.8, max_age_days=days)

    assert passes(rules(), claim(), claim("Release 2.1 fixed blurry stickers.")) == [True, False]
    assert passes(rules(days=30)) == [False]
    remembering = rules()
    assert passes(remembering, claim(source="nowhere")) == [False]
    assert "repeats" in remembering.check([claim()])[0].reason


@pytest.mark.parametrize(("tracker_says", "passed"), [("2.1", True), ("2.3", False)])
def test_a_second_source_must_agree_on_the_release(tracker_says, passed):
    past = [Ticket(id="T-1", title="Silent alarms", fix_versions=(tracker_says,))]
    assert passes(SecondSource(CitationsExist(STORE), past, Agrees())) == [passed]


@pytest.mark.parametrize(
    ("reply", "found", "action"),
    [
        ("yes", FIX, "already_fixed"),
        ("no", FIX, "escalate"),
        ("yes", Record(id="x", source="x", text="x"), "escalate"),
    ],
)
def test_a_second_chance_is_checked_again_and_is_the_only_one(reply, found, action):
    note = Note.new("triage_1", "topic-1", "finding", "Release 2.1 fixed silent alarms.", [])
    decision = Decision(
        ticket="T-2",
        author="triage_1",
        queue="",
        priority="",
        action="already_fixed",
        reason="",
        premises=(note.id,),
    )
    sent, model = Handoff.of([note, decision]), Says(reply)
    guard = SecondChance(CitationsExist(STORE), model=model, search=lambda _: [[found]])
    hop = guard.screen(Hop(edge="triage_1:orchestrator", sent=sent, delivered=sent))
    assert hop.delivered.decisions[0].action == action and hop.sent == sent
    assert [n.citations for n in hop.delivered.claims] == [(Citation(source="log:1"),)] * (
        action != "escalate"
    )
    assert len(model.asked) == 1 and "the claim cites nothing" in model.asked[0]
