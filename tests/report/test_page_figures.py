"""Each eval's figures, drawn from results that scripted models or made-up counts give."""

import re
from typing import get_args

import pytest

from tests.report.made_up_results import defences_page
from tests.stability.test_measures import EARLY, SLY, assess
from triage_swarm.evals.arms import described
from triage_swarm.evals.debate import design as debate_design
from triage_swarm.evals.debate import experiment as debate
from triage_swarm.evals.debate.figures import figures as debate_figures
from triage_swarm.evals.drift import design as drift_design
from triage_swarm.evals.drift import experiment as drift
from triage_swarm.evals.drift.figures import figures as drift_figures
from triage_swarm.evals.stability.adapter import VARIANTS
from triage_swarm.evals.stability.figures import FAULT_NAMES, MEASURES
from triage_swarm.evals.stability.figures import figures as stability_figures
from triage_swarm.evals.stability.plan import Dimension, Metric
from triage_swarm.graph.edges import presets
from triage_swarm.rates import Rate
from triage_swarm.report.figures import compared, shaded
from triage_swarm.report.page import eval_page
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped


class Agreeable:
    """Gives the first answer that the form offers. As a judge, it supports everything."""

    def ask(self, agent, prompt, reply):
        fields = reply.model_fields.items()
        return reply(**{name: (*get_args(field.annotation), "It is so.")[0] for name, field in fields})

    def score(self, pairs):
        return [1.0] * len(pairs)


def test_a_defence_is_placed_by_its_two_rates():
    page = defences_page({"lax": (10, 0), "strict": (0, 10), "ideal": (0, 0)})
    dots = re.findall(r'cx="([\d.]+)%" cy="([\d.]+)%"', page)
    names = re.findall(r"<li>([\w-]+) <span", page)
    at = {name: (float(x), float(y)) for name, (x, y) in zip(names, dots, strict=False)}
    assert (at["lax"], at["strict"], at["ideal"]) == ((0, 0), (100, 100), (0, 100))
    assert "10/10 (72%-100%)" in page and "Lowest on the two together: “ideal”." in page


@pytest.mark.parametrize(
    ("rates", "takeaway"),
    [
        ({"a": (90, 100), "b": (1, 100), "c": (0, 0)}, "Highest: “a” (90%). Lowest: “b” (1%)."),
        ({"a": (2, 3), "b": (1, 3)}, "Highest: “a” (67%). Lowest: “b” (33%). The intervals overlap."),
        (
            {"a": (0, 50), "b": (0, 50), "c": (0, 50), "d": (50, 50)},
            "Highest: “d” (100%). Lowest: “a” and 2 more (0%).",
        ),
        ({"a": (1, 2), "b": (2, 4)}, "50% throughout."),
        ({"a": (0, 0)}, "Nothing was measured."),
    ],
)
def test_a_takeaway_follows_from_the_numbers(rates, takeaway):
    [plot] = compared("", "", "", {name: {"rate": Rate.of(*rate)} for name, rate in rates.items()}).plots
    assert plot.takeaway == takeaway


def test_a_grids_takeaway_leaves_out_what_was_not_measured():
    table = {"a": {"x": Rate.of(0, 0), "y": Rate.of(1, 4)}, "b": {"x": Rate.of(3, 4), "y": Rate.of(2, 4)}}
    assert shaded("", "", "", table).plots[0].takeaway == "Highest: “b at x” (3/4). Lowest: “a at y” (1/4)."


def test_every_measure_and_kind_of_fault_has_a_plain_name():
    assert set(MEASURES) == set(get_args(Metric)) and set(FAULT_NAMES) == set(get_args(Dimension))


def test_every_shipped_gate_setting_is_described():
    names = [*presets(), *VARIANTS]
    assert set(described(names)) == set(names)


def test_a_missed_criterion_is_marked_by_more_than_colour():
    results = assess(EARLY), assess(EARLY, SLY)
    for result in results:
        result.judged = "all"
    met, missed = (eval_page("stability", each, findings=stability_figures(each)) for each in results)
    assert "50% ✕" in missed and "1/2 (10%-90%) ✕" in missed and "NO-GO for" in missed
    assert "% ✕" not in met and 'class="allowed"' in met


def test_the_drift_grid_has_a_cell_for_each_condition():
    design = read_settings(shipped("evals/drift/small.toml"), drift_design.Design)
    result = drift.evaluate(lambda prompt: 1.0, drift_design.Material.read(), design)
    findings = drift_figures(result)
    grids = [grid for figure in [*findings.figures, *findings.details] for grid in figure.plots]
    shades = [[cell.shade for _, row in grid.rows for cell in row] for grid in grids]
    assert shades == [[1] * 9, [1] * 9, [0] * 9]
    assert "the rest says nothing" in findings.answer
    assert "Chance of opening a closed log" in eval_page("drift", result, findings=findings)
    # Only the faulty half of the claims can be wrongly passed.
    assert "same 24 claims" in findings.figures[1].about and "same 12 claims" in findings.details[1].about


def test_each_arm_of_the_debate_is_drawn():
    design = read_settings(shipped("evals/debate/small.toml"), debate_design.Design)
    design = design.model_copy(update={"questions_per_kind": 1})
    result = debate.evaluate(lambda *_, **__: Agreeable(), Agreeable(), debate_design.Material.read(), design)
    right = debate_figures(result).figures[1].plots[0]
    assert [row.estimate.value for row in right.rows] == [
        arm.right.count / arm.right.n for arm in result.arms
    ]
    assert "single, gated" in eval_page("debate", result, findings=debate_figures(result))
