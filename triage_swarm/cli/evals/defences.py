"""`triage-swarm eval defences`."""

import argparse
from typing import TYPE_CHECKING

from triage_swarm.cli.eval import open_recording
from triage_swarm.cli.terminal import note, say, say_json, say_table

if TYPE_CHECKING:
    from triage_swarm.evals.defences.result import Defences


def main(args: argparse.Namespace) -> int:
    from triage_swarm.evals.defences.compare import Comparison
    from triage_swarm.evals.stability.larkpad import Larkpad
    from triage_swarm.report.files import write_eval

    with open_recording("defences", args).playing() as recording:
        if args.record:
            note(f"Recording what {recording.chat.path} lacks (about 670 calls from scratch).")
        comparison = Comparison(Larkpad(recording))
        runs = comparison.run()
        if args.record:
            comparison.swarm.record_every_request(comparison.trials)
            comparison.record_times(runs)
            recording.prune()
        result = comparison.score(runs)
        result.recording = recording.provenance()
    if args.out:
        write_eval("defences", result, [run for each in runs.values() for run in each.values()], args.out)
    if args.json:
        say_json(result.model_dump())
    else:
        _show(result)
    return 0


def _show(result: "Defences") -> None:
    say(
        "Recorded from {model} on {date}: {calls} calls. Statements are model-labelled.".format(
            **result.recording
        )
    )
    say(f"The same {result.runs_each} runs, clean or with a fault injected. 95% intervals.\n")
    say_table(
        ["defence", "false claims passed", "true claims blocked", "tickets harmed", "calls", "seconds"],
        [
            [
                each.name,
                each.false_claims_passed,
                each.true_claims_blocked,
                each.tickets_harmed,
                each.model_calls,
                "-" if each.seconds is None else each.seconds,
            ]
            for each in result.defences
        ],
    )
    say("\nClaim by claim against the gate everywhere: + better, - worse (McNemar's exact test).\n")
    say_table(
        ["defence", "false claims", "true claims", "what it is"],
        [[d.name, d.false_claims_against_gate, d.true_claims_against_gate, d.about] for d in result.defences],
    )
    tuned = ", ".join(f"{name} {value:g}" for name, value in result.thresholds.items())
    say(f"\nTuned on {result.tuning_claims} separate claims: {tuned}.")
    if result.unlabelled_statements:
        say("\n  ".join(["\nNot labelled in evals/stability/labels.toml:", *result.unlabelled_statements]))
