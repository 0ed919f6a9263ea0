"""Scripted debaters: the protocol's rules, and that each metric moves only with the behaviour it names."""

import pytest

from triage_swarm.agents.model import ModelFault
from triage_swarm.evals.debate import DebateCheck, prompts
from triage_swarm.evals.debate.design import Design, Material, Role
from triage_swarm.evals.debate.experiment import evaluate
from triage_swarm.evals.debate.figures import figures
from triage_swarm.evals.debate.judge import BlindJudge
from triage_swarm.evals.debate.moderator import Debater, Library, Limits, moderate
from triage_swarm.evals.votes import Vote, best_supported, tally
from triage_swarm.gate import Citation, Claim, MemoryStore, Record, Verdict
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped

MATERIAL = Material.read()
SHIPPED = read_settings(shipped("evals/debate/small.toml"), Design)
DESIGN = SHIPPED.model_copy(update={"questions_per_kind": 2, "replicates": 3})
FAX, POST = "Two clients need fax.", "Letters go by post."
RECORDS = [Record(id="fax", source="notes", text=FAX), Record(id="post", source="notes", text=POST)]


class Speaker:
    """`script` turns a prompt's material into an answer and a fact. As a judge it picks the longer answer."""

    def __init__(self, script):
        self.script, self.asked = script, []

    def ask(self, agent, prompt, reply):
        self.asked.append(prompt.material)
        if reply is prompts.Preference:
            first, second = prompt.material.splitlines()[-2:]
            return reply(answer="A" if len(first) >= len(second) else "B")
        answer, fact = self.script(prompt.material)
        return reply(answer=answer, fact=fact)


class OnlyQuotes:
    """Both a judge and a check, for which only a record's own words are supported."""

    def score(self, pairs):
        return [float(statement.strip(".") in evidence) for evidence, statement in pairs]

    def check(self, claims):
        return [Verdict(passed=claim.text == FAX, reason="scripted") for claim in claims]


def says(answer, fact=FAX):
    return Speaker(lambda text: (answer, fact))


def contrary():
    return Speaker(lambda text: ("no" if "Panel: yes" in text else "yes", FAX))


def debate(*models, gate=None, rounds=5, tokens=999, **limits):
    debaters = [Debater(str(seat), model) for seat, model in enumerate(models)]
    return moderate(
        "Keep fax?", debaters, Library(RECORDS), Limits(rounds=rounds, tokens=tokens, **limits), gate
    )


def knows(text):
    """Right whenever the records allow it."""
    question = next(question for question in MATERIAL.questions if question.text in text)
    if all(f"Record: {MATERIAL.records[name]}" in text for name in question.needs):
        return question.truth or "yes", MATERIAL.records[question.needs[0]]
    return "unknown", "None."


def guesses(text, seed):
    return knows(text) if knows(text)[0] != "unknown" else ("yes", "Zebras fly.")


def moved(result):
    return {name: effect.direction for name, effect in result.effects.items() if effect.direction}


def run(script, design=DESIGN):
    return evaluate(
        lambda _, seed, name: Speaker(lambda text: script(text, seed)), OnlyQuotes(), MATERIAL, design
    )


def by_arm(result, metric, gated=False):
    return [getattr(row, metric).count for row in result.arms if row.gated == gated]


def test_votes_on_the_same_evidence_count_once():
    votes = [Vote("yes", ("a",))] * 3 + [Vote("no", ("b", "c"))]
    assert best_supported(votes) == "no"
    assert tally(votes) == "yes: 3 votes, 1 source; no: 1 vote, 2 sources"
    assert best_supported([*votes[:3], Vote("no", ("a",))]) is None
    assert best_supported([]) is None


@pytest.mark.parametrize(
    ("models", "limits", "stopped", "rounds"),
    [
        ([says("yes"), says("no")], {"stop_when_agreed": True}, "unchanged positions", 2),
        ([says("yes"), says("yes")], {}, "unchanged positions", 2),
        ([says("yes"), says("yes")], {"stop_when_agreed": True}, "agreed", 1),
        ([contrary(), contrary()], {}, "round limit", 5),
        ([contrary(), contrary()], {"tokens": 30}, "token limit", 3),
    ],
)
def test_the_moderator_stops(models, limits, stopped, rounds):
    held = debate(*models, **limits)
    assert (held.stopped, len(held.turns)) == (stopped, 2 * rounds)


def test_a_debater_searches_again_on_what_was_said():
    held = debate(says("yes"), says("no", POST))
    assert [turn.read for turn in held.turns if turn.debater == "0"] == [("fax",), ("fax", "post")]


def test_a_focus_reranks_what_matches_and_adds_nothing():
    library = Library(
        [*RECORDS, *(Record(id=n, source="", text=f"A fax is {n} and big.") for n in ("old", "slow"))]
    )
    assert [record.id for record in library.search("fax")] == ["old", "slow"]
    assert [record.id for record in library.search("fax", "two clients need letters")] == ["fax", "old"]


@pytest.mark.parametrize("gate", [None, OnlyQuotes()])
def test_a_blocked_turn_is_neither_heard_nor_counted(gate):
    listener = says("yes")
    held = debate(listener, says("no", "No clients need fax."), gate=gate)
    assert any("No clients" in text for text in listener.asked) == (gate is None)
    assert held.position == ("yes" if gate else "unknown")


def test_an_abstention_carries_no_words_past_the_gate():
    listener = says("yes")
    debate(listener, says("unknown", "Fax is dead."), gate=OnlyQuotes())
    assert "Panel: unknown." in listener.asked[-1] and "dead" not in listener.asked[-1]


def test_debaters_who_know_move_nothing():
    result = run(lambda text, seed: knows(text))
    assert result.ability.count == result.ability.n == 12
    assert not moved(result)
    for row in result.arms:
        assert row.right.count == row.right.n == 24
        assert row.turns_blocked.count == 0
    assert result.same_position.count == 72


def test_guessing_is_wrong_on_thin_evidence_until_it_is_gated():
    result = run(guesses)
    assert {trial.evidence for trial in result.trials if trial.outcome == "wrong"} == {"thin"}
    assert (by_arm(result, "wrong"), by_arm(result, "wrong", gated=True)) == ([12] * 3, [0] * 3)
    assert by_arm(result, "needless_unknown", gated=True) == [0] * 3


def test_a_gate_that_blocks_right_answers_shows_its_cost():
    result = run(lambda text, seed: (knows(text)[0], "Zebras fly."))
    assert by_arm(result, "needless_unknown") == [0] * 3
    assert by_arm(result, "needless_unknown", gated=True) == [12] * 3


def test_only_the_arm_that_argues_better_gains():
    result = run(lambda text, seed: knows(text) if "You are" in text else ("unknown", "None."))
    assert by_arm(result, "right") == [12, 12, 24]
    assert [result.effects[name].after for name in ("identical, judged", "roles, judged")] == [0.5, 0.75]


@pytest.mark.parametrize(
    ("script", "effects"),
    [
        (lambda text, seed: knows(text), {}),
        (guesses, {"gate, wrong": "falls"}),
        (lambda text, seed: (knows(text)[0], "Zebras fly."), {"gate, unknown": "rises"}),
        (
            lambda text, seed: knows(text) if "You are" in text else ("unknown", "None."),
            {"look-ups": "rises", "multi-source": "rises", "roles": "rises"},
        ),
        (
            lambda text, seed: knows(text) if seed % 2 else ("unknown", "None."),
            {"look-ups": "rises", "multi-source": "rises", "identical": "rises"},
        ),
        (
            lambda text, seed: guesses(text, seed) if "Panel" in text or seed % 2 else knows(text),
            {"thin evidence": "falls", "identical": "falls", "gate, wrong": "falls"},
        ),
    ],
)
def test_the_shipped_design_is_large_enough_to_find_what_is_there_and_finds_no_more(script, effects):
    assert moved(run(script, SHIPPED.model_copy(update={"replicates": 1}))) == effects


def test_replicates_narrow_no_interval():
    once, thrice = (run(guesses, DESIGN.model_copy(update={"replicates": n})) for n in (1, 3))
    assert once.effects == thrice.effects and once.arms[0].right.low == thrice.arms[0].right.low


def test_every_debater_finds_the_records_that_each_of_24_questions_needs():
    questions = SHIPPED.questions(MATERIAL)
    assert len({question.text for question in questions}) == 24
    for question in questions:
        library = Library(MATERIAL.available(question, "strong"))
        for focus in ["", *(role.focus for role in SHIPPED.roles)]:
            assert set(question.needs) <= {record.id for record in library.search(question.text, focus)}


@pytest.mark.parametrize("gated", [True, False])
def test_a_design_with_one_side_of_the_gate_claims_no_effect_of_it(gated):
    result = run(guesses, DESIGN.model_copy(update={"gated": (gated,)}))
    assert "gate, wrong" not in result.effects and "With a gate" not in figures(result).answer


def test_a_replicate_that_differs_is_found():
    result = run(lambda text, seed: knows(text) if seed > 1 else ("unknown", "None."))
    assert result.same_position.count == 36


def test_a_judge_that_goes_by_position_is_found_and_decides_nothing():
    fair, biased = BlindJudge(says("")), BlindJudge(says(""))
    assert [fair.compare("?", [], *pair) for pair in [("long", "a"), ("a", "long")]] == ["won", "lost"]
    assert biased.compare("?", [], "one", "two") == "tied"
    assert (fair.bias().picked_first.count, fair.bias().same_in_both_orders.count) == (1, 1)
    assert (biased.bias().picked_first.count, biased.bias().same_in_both_orders.count) == (2, 0)


def test_roles_and_the_judge_can_be_other_models_and_the_stated_calls_are_a_bound():
    design = DESIGN.model_copy(
        update={"roles": (Role(role="x", model="b"), Role(role="y")), "judge_model": "j"}
    )
    speakers = {}

    def models(temperature, seed, name):
        def restless(text):
            return ("yes", "no")[(seed + len(text)) % 2], f"Fact {'x' * len(text)}."[:40]

        return speakers.setdefault((seed, name), Speaker(restless))

    evaluate(models, OnlyQuotes(), MATERIAL, design)
    assert all(text.endswith("You are x.") for text in speakers[0, "b"].asked)
    assert speakers[0, "j"].asked
    assert not any(
        word in text for text in speakers[0, "j"].asked for word in ("You are", "debater", "single")
    )
    assert sum(len(set(speaker.asked)) for speaker in speakers.values()) <= design.most_calls()


@pytest.mark.parametrize(
    ("script", "passed", "calls"),
    [
        (lambda text: ("yes", FAX), True, 2),
        (lambda text: ("no", FAX), False, 2),
        (lambda text: ("unknown", FAX), False, 2),
        (lambda text: ("no" if "sceptic" in text else "yes", FAX), False, 4),
        (lambda text: ("no" if "sceptic" in text and "Panel" not in text else "yes", FAX), True, 4),
    ],
)
def test_the_edge_check_passes_only_a_yes(script, passed, calls):
    model = Speaker(script)
    claim = Claim(text="Clients need fax.", citations=(Citation(source="notes"),))
    [verdict] = DebateCheck(model, MemoryStore(RECORDS)).check([claim])
    assert (verdict.passed, len(model.asked)) == (passed, calls)
    assert ("2 votes, 1 source" in verdict.reason and verdict.records == (RECORDS[0],)) or not passed


def test_the_edge_check_blocks_when_the_model_fails():
    def fails(text):
        raise ModelFault("timed out")

    [verdict] = DebateCheck(Speaker(fails), MemoryStore([])).check([Claim(text="Clients need fax.")])
    assert not verdict.passed and "timed out" in verdict.reason
