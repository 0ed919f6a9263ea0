"""The figures of `eval stability`."""

from collections.abc import Iterator

from triage_swarm.evals.stability.plan import Criterion
from triage_swarm.evals.stability.result import Judged, Stability
from triage_swarm.report.page.plots import Cell, Estimate, Figure, Grid, Intervals, Row, compared


def figures(result: Stability) -> Iterator[Figure]:
    yield compared(
        "The decision for each gate setting",
        f"{len(result.harmful)} of {result.perturbations} injected faults push the ungated graph out of the "
        "envelope; those are the harmful ones. Statements are model-labelled.",
        "Gates",
        {
            f"{arm.arm}: {arm.decision}": {
                "Runs inside the envelope": arm.overall.rates["acceptability"],
                "Of the harmful ones": arm.overall.rates["recovery"],
                "Settled in clean runs": arm.overall.rates["clean_work_done"],
            }
            for arm in result.arms
        },
    )
    yield _profile(result)
    yield _against_envelope(result)
    if result.shared_evidence:
        yield compared(
            "When the shared evidence itself is corrupted",
            "A gate that reads the same store cannot see this. These cases are in none of the figures above.",
            "Gates",
            {
                each.arm: {
                    "Runs inside the envelope": each.inside,
                    "Settled in clean runs": each.clean_work_done,
                }
                for each in result.shared_evidence
            },
        )


def _against_envelope(result: Stability) -> Figure:
    return Figure(
        "Each setting against the envelope",
        "A dot must lie in its box, and ✕ marks one that does not. A failed veto is NO-GO; any other failure "
        f"is CONDITIONAL GO. Envelope {result.envelope_sha256[:12]}.",
        [
            Intervals(f"{arm.arm}: {arm.decision}", [_row(each) for each in arm.criteria])
            for arm in result.arms
        ],
        ["Hazard", "Measure", "Allowed", *(arm.arm for arm in result.arms)],
        [
            [
                first.criterion.hazard,
                _measure(first.criterion),
                f"{first.criterion.at_least:.0%} to {first.criterion.at_most:.0%}",
                *(f"{each.rate}{'' if each.met else ' ✕'}" for each in (first, *others)),
            ]
            for first, *others in zip(*(arm.criteria for arm in result.arms), strict=True)
        ],
    )


def _profile(result: Stability) -> Figure:
    arms = [arm.arm for arm in result.arms]
    inside = {
        dimension: [arm.profile[dimension].rates["acceptability"] for arm in result.arms]
        for dimension in result.arms[0].profile
    }
    return Figure(
        "The stability profile",
        "Runs that end inside the envelope, along each dimension.",
        [
            Grid(
                "Darker is more stable",
                arms,
                [(name, list(map(Cell.of, row))) for name, row in inside.items()],
            )
        ],
        ["Dimension", *arms],
        [[name, *row] for name, row in inside.items()],
    )


def _row(judged: Judged) -> Row:
    criterion = judged.criterion
    allowed = criterion.at_least, criterion.at_most
    return Row(_measure(criterion), Estimate.of(judged.rate), allowed, outside=not judged.met)


def _measure(criterion: Criterion) -> str:
    dimension = f"{criterion.dimension}: " if criterion.dimension else ""
    return f"{dimension}{criterion.metric.replace('_', ' ')}{' (veto)' * criterion.veto}"
