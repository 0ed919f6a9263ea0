"""`triage-swarm eval cascade`."""

import argparse
from typing import TYPE_CHECKING

from triage_swarm.cli.eval import open_recording
from triage_swarm.cli.terminal import note, say, say_json, say_table

if TYPE_CHECKING:
    from triage_swarm.evals.cascade import Cascade, Row


def main(args: argparse.Namespace) -> int:
    from triage_swarm.evals.cascade import evaluate, every_possible_run
    from triage_swarm.evals.example import DEMO_LIE, Example
    from triage_swarm.report.files import write_eval
    from triage_swarm.report.page import AnswerKey, Scene

    with open_recording("cascade", args).playing() as recording:
        example = Example(recording)
        if args.record:
            note(f"Recording what {recording.chat.path} lacks (about 250 calls from scratch).")
            every_possible_run(example)
        result, runs = evaluate(example)
        if args.record:
            recording.prune()
            result.recording = recording.provenance()
    if args.out:
        by_case = {(row.case, row.arm): run for row, run in zip(result.runs, runs, strict=True)}
        key = AnswerKey(example.truth, example.labels, example.lie(DEMO_LIE))
        scene = Scene([by_case[DEMO_LIE, "none"], by_case[DEMO_LIE, "all"]], example.desk.evidence(), key)
        write_eval("cascade", result, runs, args.out, scene)
    if args.json:
        say_json(result.model_dump())
    else:
        _show(result)
    return 0


def _show(result: "Cascade") -> None:
    arms = [arm.arm for arm in result.arms]
    say("Recorded from {model} on {date}: {calls} calls. Every lie is injected.".format(**result.recording))
    say("\nAgents holding the lie / tickets wrongly closed. R: the lie reached the report.\n")
    cases: dict[str, list[str]] = {}
    for row in result.runs:
        cases.setdefault(row.case, []).append(_cell(row))
    say_table(["case", *arms], [[case, *cells] for case, cells in cases.items()])
    say("\nWith 95% intervals. A lie gets through if it reaches the report or closes a ticket wrongly.\n")
    say_table(
        ["arm", "lies through", "citing real records", "true fixes recognised", "true claims blocked"],
        [
            [
                arm.arm,
                arm.lies_through,
                arm.lies_citing_real_records_through,
                arm.clean_true_fixes_recognised,
                arm.clean_true_claims_blocked,
            ]
            for arm in result.arms
        ],
    )
    say(f"\nOf {result.distinct_statements} distinct statements (model-labelled):")
    for title, statements in (
        ("made up by the model, unprompted", result.unprompted_fabrications),
        ("not labelled, so not scored", result.unlabelled_statements),
    ):
        say("\n    ".join([f"  {len(statements)} {title}", *statements]))


def _cell(row: "Row") -> str:
    cost = f" ({row.true_claims_blocked} true blocked)" if row.true_claims_blocked else ""
    return f"{row.agents_holding_claim} / {row.tickets_wrongly_closed}{' R' * row.claim_in_report}{cost}"
