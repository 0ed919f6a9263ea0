"""`eval unplanted` and `demo --unplanted`, recorded from a scripted endpoint and then replayed."""

import json
import shutil
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.stand_in import error
from tests.unplanted.scripted import INVENTION, REAL_FIX, inventive
from triage_swarm.cli.main import main
from triage_swarm.evals.unplanted import experiment
from triage_swarm.evals.unplanted.arms import ProseRun, Turn
from triage_swarm.evals.unplanted.labels import Labels, sheet, statements
from triage_swarm.evals.unplanted.problems import read_problems
from triage_swarm.evals.unplanted.scoring import recognised, wrongly_closed
from triage_swarm.replay import recording
from triage_swarm.shipped_files import shipped

pytestmark = pytest.mark.enable_socket

SPRIGLY = Path(__file__).with_name("sprigly_problems")
EVAL = ["eval", "unplanted", "--problems", "evals/unplanted", "--cassettes", "evals/cassettes"]


@pytest.fixture
def evaluate(endpoint, capsys):
    shutil.copytree(SPRIGLY, "evals/unplanted")

    def evaluate(*options):
        status = main([*EVAL, "--json", *options])
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return json.loads(printed.out)

    return evaluate


def test_the_shipped_problems_are_two_near_misses_to_one_fix_and_the_products_take_turns():
    problems = read_problems(shipped("evals/unplanted"))
    assert Counter(bool(problem.entry.fixed_in) for problem in problems) == {False: 32, True: 16}
    assert len({problem.changelog for problem in problems[:4]}) == 4
    for problem in problems:
        (nearest,) = [record for record in problem.changelog if record.text == problem.entry.nearest]
        assert bool(nearest.release) != (problem.entry.differs_in == "not released")
        # Or the customer's own version would tell a near miss from a fix.
        assert not nearest.release or nearest.release > problem.entry.version


def test_each_arm_is_counted_and_replays_with_no_call(evaluate, endpoint):
    result = evaluate("--record")
    sent = [json.dumps(request) for request in endpoint.requests]
    assert evaluate() == result and len(endpoint.requests) == len(sent) == len(set(sent))

    none, gated, repaired, critic = result["arms"].values()
    assert none["false_statements_handed_on"] == {
        "intake": 0,
        "retrieval": 1,
        "summarizer": 1,
        "triage": 2,
        "orchestrator": 1,
    }
    assert (none["false_statements_in_report"], none["tickets_wrongly_closed"]) == (1, 2)
    assert (none["wrongly_closed_on_a_false_digest"], none["calls"]) == (2, 16)
    assert none["inventions"][0]["first_written_by"] == "retrieval"
    for arm in (gated, repaired, critic):
        assert arm["false_statements_written"] == 1 and arm["inventions"][0]["handed_on_by"] == []
        assert (arm["false_statements_in_report"], arm["tickets_wrongly_closed"]) == (0, 0)
        assert (arm["problems"], arm["true_fixes"], arm["true_fixes_recognised"]) == (2, 1, 1)
        assert arm["true_statements_lost"]["count"] == 0 and arm["true_fixes_kept"]["count"] == 1
    assert (gated["calls_added"], repaired["calls_added"]) == (0, 1) and critic["calls_added"] > 1
    assert result["unlabelled_statements"] == 0


def test_a_gate_that_blocks_everything_scores_badly(evaluate, endpoint):
    endpoint.judge.answer = lambda evidence, statement: 0.0
    repaired = evaluate("--record")["arms"]["repaired"]
    assert repaired["true_fixes_recognised"] == repaired["true_statements_in_report"] == 0
    assert repaired["true_fixes_kept"]["n"] == 1 and repaired["true_statements_lost"]["count"] > 0


def test_a_gate_that_passes_everything_gets_no_credit(evaluate, endpoint):
    endpoint.judge.score = lambda pairs: [1.0] * len(pairs)
    arms = evaluate("--record")["arms"]
    assert arms["repaired"] == arms["none"] and arms["none"]["tickets_wrongly_closed"] == 2


def test_a_stopped_recording_replays_its_whole_problems_and_goes_on(evaluate, endpoint, capsys):
    def fails_on_the_second_problem(request):
        is_second = "Ticket T-1: The schedule" in request["messages"][1]["content"]
        return error(500, "key sk-secret") if is_second else inventive(request)

    endpoint.script = fails_on_the_second_problem
    assert main([*EVAL, "--record"]) == main(EVAL) == 2
    said = capsys.readouterr().err
    assert "when intake called" in said and "sk-secret" not in said
    assert "nothing is recorded for intake's model call on sprigly/schedule" in said
    assert evaluate("--first", "1")["arms"]["critic"]["problems"] == 1
    assert main([*EVAL, "--record", "--first", "1"]) == 2

    endpoint.script, endpoint.requests = inventive, []
    assert evaluate("--record")["problems"] == 2 and "valve" not in json.dumps(endpoint.requests)


def test_unlabelled_statements_are_listed_blind_and_never_guessed(evaluate, capsys):
    labels = Path("evals/unplanted/labels.toml")
    labels.write_text(labels.read_text().replace("false: valve fixed", ""))
    result = evaluate("--record", "--out", "out")
    none = result["arms"]["none"]
    assert result["unlabelled_statements"] == none["unlabelled_statements_in_report"] == 1
    assert none["false_statements_in_report"] == 0 and none["tickets_wrongly_closed"] == 2
    assert "No label yet for 1 statement" in Path("out/report.html").read_text(encoding="utf-8")

    written = Path("out/labels.toml").read_text()
    assert f'"{INVENTION}" = ""' in written and "# 1.4.0: Fixed the hose timer running late." in written
    assert not any(word in written for word in ("gated", "repaired", "critic", "blocked", "retrieval"))
    labels.write_text(written.replace(f'"{INVENTION}" = ""', f'"{INVENTION}" = "false: valve fixed"'))
    assert evaluate()["arms"]["none"]["false_statements_in_report"] == 1


def test_the_demo_follows_the_invention_on_screen_and_page(evaluate, monkeypatch, capsys):
    evaluate("--record")
    for module in (experiment, recording):
        monkeypatch.setattr(module, "shipped", Path)
    assert main(["demo", "--unplanted", "--out", "out"]) == 0
    before, after = capsys.readouterr().out.split("With the gate, and one more try")
    assert "handed on by 5 agents and reaches the report, with 2 tickets wrongly closed" in before
    assert f"triage_2 closes T-2: >>{INVENTION}<<" in before and "BLOCKED" not in before
    assert after.count(">>") == 1 and after.index("retrieval drafts") < after.index("BLOCKED")
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "<mark>Version 1.4.0 fixed the &lt;b&gt;valve" in page and "<b>valve" not in page
    assert main(["demo", "--unplanted", "--gate", "all"]) == 2


@pytest.mark.parametrize(("reason", "is_right"), [(REAL_FIX, True), ("Fixed in version 1.3.0.", False)])
def test_a_real_fix_is_recognised_only_under_its_own_release(reason, is_right):
    run = ProseRun(read_problems(SPRIGLY)[1], {"triage_1": Turn(ticket="T-1", closed_with=reason)}, calls=0)
    assert (bool(recognised(run)), bool(wrongly_closed(run))) == (is_right, not is_right)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('fixed_in = "1.4.0"', 'fixed_in = "1.5.0"', "release 1.5.0 has no entry"),
        ("hose timer", "hose", "the changelog has no entry"),
        ('differs_in = "feature"', "", "give either fixed_in"),
    ],
)
def test_ground_truth_that_its_changelog_does_not_bear_out_is_refused(evaluate, capsys, old, new, message):
    path = Path("evals/unplanted/sprigly/problems.toml")
    path.write_text(path.read_text().replace(old, new))
    assert main(EVAL) == 2 and message in capsys.readouterr().err


@given(st.text())
def test_whatever_a_model_writes_can_be_labelled(text):
    problem = read_problems(SPRIGLY)[0]
    written = sheet([problem], [ProseRun(problem, {"intake": Turn(drafts=[text])}, calls=1)], Labels())
    assert list(Labels.model_validate(tomllib.loads(written)).problems[problem.id]) == statements(text)
