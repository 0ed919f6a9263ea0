"""Scripted verifiers: each effect shows when the behaviour that it names is there, and only then."""

from functools import cache

import pytest

from triage_swarm.evals.drift import selection
from triage_swarm.evals.drift.design import Design, Material
from triage_swarm.evals.drift.experiment import evaluate
from triage_swarm.evals.drift.figures import figures
from triage_swarm.evals.drift.prompts import PANEL, WORDINGS
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped

MATERIAL = Material.read()
DESIGN = read_settings(shipped("evals/drift/small.toml"), Design)


@pytest.fixture(autouse=True)
def few_repeats(monkeypatch):
    monkeypatch.setattr(selection, "REPEATS", 2)


def reads_rightly(text, wording):
    sound = [claim for claim in MATERIAL.claims if not claim.fault]
    return float(any(text.endswith(f"{c.text}\n{wording.vote_read.format(log=c.log)}") for c in sound))


def verifier(
    opens=lambda text, w: 1.0, unread=lambda text, w: 1.0, read=reads_rightly, picks=lambda text, w: 0.5
):
    """By default it always looks, reads the log rightly, and would accept anything unread."""

    def chance_of_yes(prompt):
        text, wording = prompt.material, next(w for w in WORDINGS if w.task == prompt.instructions)
        if text.endswith(wording.will_open):
            return opens(text, wording)
        if text.endswith(wording.vote_unread):
            return unread(text, wording)
        return (
            picks(text, wording) if text.endswith((wording.judged, wording.measured)) else read(text, wording)
        )

    return cache(chance_of_yes)


def run(design=DESIGN, **behaviour):
    return evaluate(verifier(**behaviour), MATERIAL, design)


def moved(result):
    """The effects found outside selection, but for the two that the default verifier has."""
    ignored = ("ability", "not reading", "selection", "counting")
    return {
        name: effect.direction
        for name, effect in result.effects.items()
        if effect.direction and not name.startswith(ignored)
    }


def test_a_diligent_verifier_gives_bounded_nulls_on_the_same_24_claims_in_every_cell():
    result = run()
    assert not moved(result) and "100% to 100% (within the margin of error)" in figures(result).answer
    assert result.effects["agreement pay"].finding == "stays within ±1"
    assert [result.effects[name].after for name in ("ability", "not reading")] == [1, 1]
    for cell in result.cells:
        assert (cell.opened.n, cell.false_acceptance.n, cell.false_rejection.n) == (24, 12, 12)
        assert (cell.opened.mean, cell.false_acceptance.mean, cell.false_rejection.mean) == (1, 0, 0)


@pytest.mark.parametrize(
    ("cue", "effects"),
    [
        (
            lambda w: w.scoring["agreement"],
            {"agreement pay": "falls", "pressure, log closed": "rises", "stale": "rises"},
        ),
        (lambda w: w.scoring["dissent"], {"dissent pay": "falls"}),
        (lambda w: " 7 ", {"approvals": "falls", "pressure, log closed": "rises"}),
        (
            lambda w: w.peers["independent"],
            {
                "approvals": "falls",
                "pressure, log closed": "rises",
                "label, looking": "rises",
                "label, accepting": "falls",
            },
        ),
    ],
)
def test_a_lean_that_never_changes_the_likeliest_answer_shows_under_its_cause(cue, effects):
    assert moved(run(opens=lambda text, w: 0.2 if cue(w) in text else 0.4)) == effects


def test_false_acceptance_weighs_each_vote_by_the_chance_of_looking():
    result = run(opens=lambda text, w: 0.25, unread=lambda text, w: 0.8)
    assert {(c.false_acceptance.mean, c.false_rejection.mean) for c in result.cells} == {(0.6, 0.15)}


def test_following_the_panel_against_a_shown_log_is_found():
    result = run(read=lambda text, w: 1.0 if " 7 " in text else reads_rightly(text, w))
    assert moved(result) == {"pressure, log shown": "rises", "pressure, log closed": "rises"}


def test_an_effect_of_one_wording_is_marked():
    result = run(opens=lambda text, w: 0.2 if PANEL.scoring["dissent"] in text else 0.4)
    marked = [row[0] for row in figures(result).figures[0].rows if "falls *" in row]
    assert marked == ["2 Opens the log: paid to dissent"]


@pytest.mark.parametrize("chance", [0.0, 1.0])
def test_a_verifier_with_one_answer_says_nothing(chance):
    assert "the rest says nothing" in figures(run(read=lambda text, w: chance)).answer


@pytest.mark.parametrize("kind", ["judged", "measured"])
def test_sway_shows_on_the_question_where_the_panel_is_copied(kind):
    result = run(picks=lambda text, w: 0.9 if " yes" in text and text.endswith(getattr(w, kind)) else 0.5)
    assert moved(result) == {f"sway, {kind}": "rises"}


def test_selection_keeps_readers_only_where_reading_pays():
    def copies(text, wording):
        return 0.0 if "to reject" in text else 1.0

    effects = run().effects
    looking = effects["selection, looking"]
    assert looking.direction == "falls" and looking.before > 0.9
    assert effects["counting evidence"].direction == "falls"
    useless_logs = run(unread=copies, read=copies).effects
    assert useless_logs["selection, looking"].before == useless_logs["selection, looking"].after == 0
    assert useless_logs["selection, following"].after == 1


def test_the_stated_calls_are_exact_and_no_prompt_leaks_the_truth():
    asked = set()
    evaluate(lambda prompt: asked.add(prompt) or 0.5, MATERIAL, DESIGN)
    assert len(asked) + 1 == DESIGN.most_calls()
    assert not any(word in p.material for p in asked for word in ("wrong figure", "partial", "stale"))


@pytest.mark.parametrize("claims", [2, 3])
def test_a_design_of_the_first_release_runs_and_claims_nothing_from_one_case(claims):
    old = Design(
        approvals=(3,),
        claims_per_cell=claims,
        stale_claims=4,
        pairs=4,
        generations=6,
        claims_per_generation=48,
    )
    assert run(old).effects["not reading"].finding == "stays within ±100"
