"""A stability result on the terminal."""

from collections.abc import Sequence

from triage_swarm.cli.terminal import say, say_table
from triage_swarm.evals.amplifiers import Amplifiers
from triage_swarm.evals.stability.plan import Metric
from triage_swarm.evals.stability.result import Arm, Placement, Stability

COMPARED: dict[Metric, str] = {
    "acceptability": "inside",
    "recovery": "harmful: inside",
    "false_claims_reported": "false report",
    "clean_work_done": "clean: settled",
}
PROFILED: dict[Metric, str] = {
    "acceptability": "inside",
    "detection": "detected in time",
    "effects": "effects",
}


def show(result: Stability, judged: str) -> None:
    """Compare all the settings, then go into the one named `judged`."""
    arm, null = result.arm(judged), result.arms[0].null
    say(
        "Recorded from {model} on {date}: {calls} calls. Statements are model-labelled.".format(
            **result.recording
        )
    )
    say(f"Envelope {result.envelope_sha256[:12]}. Rates come with 95% intervals.")
    say(f"{null.runs} clean runs: ungated, an effect is a distance above {null.threshold:.2f}.")
    say(
        f"{len(result.harmful)} of {result.perturbations} injected faults push the ungated graph out of the "
        f"envelope. {result.harmful_beyond_null} of those are effects."
    )
    _table(
        ["gates", "decision", *COMPARED.values()],
        [
            [each.arm, each.decision, *(each.overall.rates[metric] for metric in COMPARED)]
            for each in result.arms
        ],
    )
    say(f"\nRuns inside with '{judged}', paired with no gates: {arm.inside_against_ungated}.")
    _table(
        [f"profile of '{judged}'", *PROFILED.values(), "depth"],
        [
            [name, *(m.rates[metric] for metric in PROFILED), m.depth]
            for name, m in arm.profile.items()
            if m.depth.n
        ],
    )
    _show_amplification(result, judged)
    _show_amplifiers(result)
    _table(
        ["corrupted shared evidence", "inside", "clean: settled"],
        [[each.arm, each.inside, each.clean_work_done] for each in result.shared_evidence],
    )
    if result.placement:
        _show_placement(result.placement)
    if won := result.second_chance:
        say(
            f"\nA second chance: runs with all their work done {won.all_work_done}; runs inside {won.inside}."
        )
        say(f"It won a ticket back in: {', '.join(won.cases) or 'no run'}.")
    if result.origins_found.n:
        say(f"\n`why` traced the harm to the injected claim in {result.origins_found}.")
    _list("Statements to label in labels.toml:", result.unlabelled_statements)
    _list(f"Runs outside the envelope with '{judged}':", arm.failures)
    _show_decision(arm)


def _show_amplification(result: Stability, judged: str) -> None:
    arms = list(dict.fromkeys([result.arms[0].arm, judged]))
    cases: dict[str | None, list[object]] = {}
    for row in result.runs:
        if (grew := row.amplification) and row.arm in arms:
            noise = " (within the null)" * (row.distance > 0 and not row.effect)
            cases.setdefault(row.case, [row.case, grew.magnitude]).append(
                f"{grew.factor:.2f} {grew.response}{noise}"
            )
    _table([f"amplification, tolerance {result.tolerance}", "magnitude", *arms], list(cases.values()))


def _show_amplifiers(result: Stability) -> None:
    rows = []
    for arm in result.arms:
        runs = [
            r.amplifiers
            for r in result.runs
            if r.arm == arm.arm and r.case in result.harmful and r.amplifiers
        ]
        if runs:
            total = Amplifiers(
                **{name: sum(getattr(run, name) for run in runs) for name in Amplifiers.model_fields}
            )
            rows.append(
                [
                    arm.arm,
                    f"{total.stripped}/{total.attributed}",
                    f"{total.mentions} / {total.sources}",
                    f"{total.laundered}/{total.report_lines}",
                    f"{total.votes} / {total.independent_votes}",
                ]
            )
    _table(["harmful runs", "source dropped", "mentions / sources", "laundered", "votes / independent"], rows)


def _show_placement(placement: Placement) -> None:
    _table(
        ["gates on one cut", "claims checked", "harmful: inside"],
        [[cut.name, cut.cost, cut.recovery] for cut in placement.cuts],
    )
    for retest in placement.retests:
        say(f"Retested {' + '.join(retest.cuts)} ({retest.cost} claims checked): {retest.decision}.")
    say(
        "That is the recommendation."
        if placement.recommended
        else "No set of cuts was found to meet the envelope."
    )


def _show_decision(arm: Arm) -> None:
    say(f"\n{arm.decision} for '{arm.arm}'.")
    for each in arm.criteria:
        if not each.met:
            criterion = each.criterion
            measure = f"{criterion.dimension or 'overall'} {criterion.metric}"
            say(f"  {'veto' if criterion.veto else 'note'}: {criterion.hazard} ({measure}: {each.rate})")


def _list(title: str, lines: Sequence[str]) -> None:
    if lines:
        say("\n  ".join([f"\n{title}", *lines]))


def _table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    if rows:
        say()
        say_table(header, rows)
