from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import ttest_rel

from triage_swarm.evals.effects import Effect


def test_probabilities_get_the_paired_t_interval():
    before, after = [0.1, 0.5, 0.8, 0.3], [0.2, 0.55, 0.95, 0.42]
    effect = Effect.of(before, after)
    assert (effect.low, effect.high) == approx(ttest_rel(after, before).confidence_interval(), abs=1e-4)
    assert effect.in_words() == "rises from 42% to 53%"


def test_a_few_counted_outcomes_that_do_not_change_leave_a_wide_bound():
    bounds = [Effect.of([1] * n, [1] * n, counted=True).finding for n in (8, 16)]
    assert bounds == ["stays within ±34", "stays within ±18"]


@given(st.lists(st.tuples(st.floats(0, 1), st.floats(0, 1)), min_size=1, max_size=30), st.booleans())
def test_the_interval_holds_the_difference_and_mirrors_when_the_sides_swap(cases, counted):
    before, after = zip(*cases, strict=True)
    effect, swapped = Effect.of(before, after, counted=counted), Effect.of(after, before, counted=counted)
    assert effect.low - 1e-3 <= effect.after - effect.before <= effect.high + 1e-3
    assert (effect.low, effect.high) == approx((-swapped.high, -swapped.low), abs=1e-3)
