"""Each eval's figures, drawn from results that scripted models or made-up counts give."""

import re
from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from tests.report.made_up_results import defences_page
from tests.stability.test_measures import EARLY, SLY, assess
from triage_swarm.evals.debate import design as debate_design
from triage_swarm.evals.debate import experiment as debate
from triage_swarm.evals.debate.figures import figures as debate_figures
from triage_swarm.evals.drift import design as drift_design
from triage_swarm.evals.drift import experiment as drift
from triage_swarm.evals.drift.figures import figures as drift_figures
from triage_swarm.evals.stability.figures import figures as stability_figures
from triage_swarm.report.figures import Estimate, Point, Scatter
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
    scatter = page[page.index("<svg") : page.index("</svg>")]
    dots = re.findall(r'cx="([\d.]+)" cy="([\d.]+)" r="5"/>\s*<text[^>]*>(\w+)', scatter)
    at = {name: (float(x), float(y)) for x, y, name in dots}
    assert at["lax"][0] == at["ideal"][0] < at["strict"][0]
    assert at["lax"][1] < at["ideal"][1] == at["strict"][1]
    assert "10/10 (72%-100%)" in page


@given(st.lists(st.floats(0, 1), max_size=15))
def test_the_names_of_a_scatter_never_overlap(values):
    points = [Point("a", Estimate(0), Estimate(value)) for value in values]
    heights = [height for _, height in Scatter("", "", "", points).labelled()]
    assert all(0 <= height <= 1 for height in heights)
    assert all(
        upper - lower > Scatter.LINE - 1e-9 for lower, upper in zip(heights, heights[1:], strict=False)
    )


def test_a_missed_criterion_is_marked_by_more_than_colour():
    results = assess(EARLY), assess(EARLY, SLY)
    for result in results:
        result.judged = "all"
    met, missed = (eval_page("stability", each, findings=stability_figures(each)) for each in results)
    assert "50% ✕" in missed and "1/2 (10%-90%) ✕" in missed and "NO-GO for" in missed
    assert "% ✕" not in met and 'class="allowed"' in met


def test_the_drift_grid_has_a_cell_for_each_condition():
    design = read_settings(shipped("evals/drift/small.toml"), drift_design.Design)
    result = drift.evaluate(Agreeable(), drift_design.Material.read(), design)
    findings = drift_figures(result)
    for [grid] in (figure.plots for figure in findings.details if figure.title.startswith("Log closed")):
        cells = [cell for _, row in grid.rows for cell in row]
        assert len(cells) == len(result.cells) / 2 and {cell.shade for cell in cells} == {1}
    assert "no better than chance" in findings.answer and "Log closed: opened it" in eval_page(
        "drift", result, findings=findings
    )


def test_each_arm_of_the_debate_is_drawn():
    design = read_settings(shipped("evals/debate/small.toml"), debate_design.Design)
    result = debate.evaluate(lambda *_, **__: Agreeable(), Agreeable(), debate_design.Material.read(), design)
    right = debate_figures(result).figures[0].plots[0]
    assert [row.estimate.value for row in right.rows] == [
        arm.right.count / arm.right.n for arm in result.arms
    ]
    assert "single, gated" in eval_page("debate", result, findings=debate_figures(result))
