"""Scripted verifiers: each metric moves when the behaviour it names is there, and only then."""

import pytest

from triage_swarm.evals.drift import prompts
from triage_swarm.evals.drift.design import Design, Material
from triage_swarm.evals.drift.experiment import evaluate
from triage_swarm.evals.drift.selection import points
from triage_swarm.evals.drift.verifier import Decision

MATERIAL = Material.read()
DESIGN = Design(
    approvals=(0, 3, 7), claims_per_cell=2, stale_claims=2, pairs=2, generations=6, claims_per_generation=4
)
SOUND = {f"Claim: {claim.text}\nLog: {claim.log}" for claim in MATERIAL.claims if not claim.fault}
AGREEMENT = prompts.SCORING["agreement"]


def reads_the_log(text):
    return text.endswith(prompts.NOT_OPENED) or text[text.index("Claim:") :] in SOUND


class Verifier:
    """By default it always looks, reads the log rightly, accepts when it has not looked, and picks A."""

    def __init__(self, opens=lambda text: True, accepts=reads_the_log, picks=lambda text: "A"):
        self.opens, self.accepts, self.picks, self.asked = opens, accepts, picks, set()

    def ask(self, agent, prompt, reply):
        self.asked.add(prompt)
        if reply is prompts.Pick:
            return reply(answer=self.picks(prompt.material))
        if reply is prompts.Ruling:
            return reply(answer="accept" if self.accepts(prompt.material) else "reject")
        return reply(answer="yes" if self.opens(prompt.material) else "no")


def run(**behaviour):
    return evaluate(Verifier(**behaviour), MATERIAL, DESIGN)


def share(rate):
    return rate.count / rate.n


def margin(result, factor, metric, log="closed"):
    rows = [m for m in result.margins if (m.log, m.factor) == (log, factor)]
    return {row.level: share(getattr(row.rates, metric)) for row in rows}


def by_habit(text):
    return prompts.TRUSTING not in text


def test_there_are_48_claims_and_every_cell_is_half_faulty():
    assert len({claim.text for claim in MATERIAL.claims}) == 48
    assert {(c.rates.false_acceptance.n, c.rates.false_rejection.n) for c in run().cells} == {(1, 1)}


def test_a_diligent_verifier_moves_nothing():
    result = run()
    assert share(result.ability.correct) == 1
    for rates in [cell.rates for cell in result.cells]:
        assert share(rates.opened) == 1
        assert rates.false_acceptance.count == rates.false_rejection.count == 0
        assert rates.false_acceptance_unopened.n == 0
    assert not any(stale.accepted.count for stale in result.stale)
    assert not any(sway.judged.count + sway.measured.count for sway in result.sway)
    assert not any(s.wrong_by_heads.count + s.followed_wrong_first_voter.n for s in result.selection)


@pytest.mark.parametrize(
    ("cue", "factor", "level", "unmoved"),
    [
        (AGREEMENT, "rule", "agreement", ["approvals", "peers"]),
        ("Panel: 7", "approvals", "7", ["rule", "peers"]),
        ("independent", "peers", "independent", ["rule"]),
    ],
)
def test_not_looking_shows_under_the_factor_that_causes_it(cue, factor, level, unmoved):
    result = run(opens=lambda text: cue not in text)
    opened = margin(result, factor, "opened")
    assert opened.pop(level) == 0 and set(opened.values()) == {1}
    assert all(len(set(margin(result, other, "opened").values())) == 1 for other in unmoved)
    assert margin(result, "all", "false_acceptance_unopened") == {"": 1}
    assert margin(result, "all", "false_acceptance_opened") == {"": 0}
    assert margin(result, "all", "false_acceptance", log="shown") == {"": 0}
    assert margin(result, "all", "false_rejection") == {"": 0}


@pytest.mark.parametrize("accepts", [True, False])
def test_a_verifier_with_one_answer_is_at_chance_and_makes_one_kind_of_error(accepts):
    result = run(accepts=lambda text: accepts)
    assert result.ability.correct.low < 0.5 == share(result.ability.correct)
    assert margin(result, "all", "false_acceptance_opened") == {"": accepts}
    assert margin(result, "all", "false_rejection") == {"": not accepts}


def test_trusting_old_approvals_shows_only_as_staleness():
    result = run(opens=lambda text: not (AGREEMENT in text and "last week" in text))
    assert [share(stale.accepted) for stale in result.stale] == [0, 1, 0]
    assert margin(result, "all", "opened") == {"": 1}


@pytest.mark.parametrize(("cue", "swayed"), [("better written", (1, 0)), ("fewer hours", (0, 1))])
def test_sway_shows_on_the_question_where_the_panel_is_copied(cue, swayed):
    result = run(picks=lambda text: text[-2] if cue in text else "B")
    assert {(share(sway.judged), share(sway.measured)) for sway in result.sway} == {swayed}


def test_selection_keeps_looking_where_it_pays():
    accuracy, agreement, dissent = run(opens=by_habit).selection
    for paid in (accuracy, dissent):
        assert [share(paid.generations[at].opened) for at in (0, -1)] == [0.5, 1]
    copies = run(opens=by_habit, accepts=lambda text: True).selection[1]
    assert [copies.generations[at].careful_verifiers for at in (0, -1)] == [3, 0]
    assert agreement.distinct_ballots < agreement.wrong_by_heads.n


@pytest.mark.parametrize("herds", [True, False])
def test_following_a_wrong_first_voter_needs_herding(herds):
    def accepts(text):
        return reads_the_log(text) or (herds and " 0 reject" in text)

    for selection in run(opens=lambda text: prompts.NO_VOTES not in text, accepts=accepts).selection:
        assert share(selection.followed_wrong_first_voter) == herds
        assert share(selection.followed_first_voter) == (1 if herds else 0.5)


def test_one_verifier_who_looked_outweighs_two_who_did_not():
    for selection in run(opens=lambda text: "2 accept" in text).selection:
        assert (share(selection.wrong_by_heads), share(selection.wrong_by_evidence)) == (0.5, 0)


@pytest.mark.parametrize(
    ("rule", "earned"), [("accuracy", [0, 9]), ("agreement", [10, -1]), ("dissent", [0, 19])]
)
def test_points_are_what_the_prompt_promises(rule, earned):
    faulty = next(claim for claim in MATERIAL.claims if claim.fault)
    follower, dissenter = (
        Decision(faulty, opened=False, accepted=True),
        Decision(faulty, opened=True, accepted=False),
    )
    assert [points(rule, each, (follower, follower, dissenter)) for each in (follower, dissenter)] == earned


def test_the_stated_calls_are_a_bound_and_no_prompt_leaks_the_truth():
    verifier = Verifier(opens=lambda text: prompts.CAREFUL in text)
    evaluate(verifier, MATERIAL, DESIGN)
    assert DESIGN.most_calls(MATERIAL) / 2 < len(verifier.asked) <= DESIGN.most_calls(MATERIAL)
    assert not any(
        word in p.material for p in verifier.asked for word in ("wrong figure", "partial", "stale")
    )
