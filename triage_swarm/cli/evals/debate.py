"""`triage-swarm eval debate`."""

import argparse
from typing import TYPE_CHECKING

from triage_swarm.cli.evals.designs import add_design_option, design_file, open_design_recording
from triage_swarm.cli.terminal import say, say_json, say_table

if TYPE_CHECKING:
    from triage_swarm.evals.debate.results import Debates, Row


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_design_option(parser)


def main(args: argparse.Namespace) -> int:
    from triage_swarm.evals.debate.design import Design, Material
    from triage_swarm.evals.debate.experiment import evaluate
    from triage_swarm.report.files import write_eval, write_whole
    from triage_swarm.settings_file import read_settings

    design = read_settings(design_file("debate", args), Design)
    with open_design_recording("debate", args, design.most_calls()).playing() as recording:
        result = evaluate(recording.model, recording.judge, Material.read(), design)
    if args.record:
        recording.prune()
    result.recording = recording.provenance()
    if args.out:
        write_eval("debate", result, [], args.out)
        write_whole({"trace.jsonl": result.trace()}, args.out)
    if args.json:
        say_json(result.model_dump())
    else:
        _show(result)
    return 0


def _show(result: "Debates") -> None:
    say("Recorded from {model} on {date}: {calls} calls.".format(**result.recording))
    say(f"Ability: one agent with strong evidence is right in {result.ability} answers.")
    if result.ability.low <= 0.5:
        say("That is no better than chance, so the rest says nothing about this model.")
    say("Brackets hold 95% intervals. They count replicates as cases, so they are too narrow.\n")
    say_table(
        ["arm", "right", "wrong", "needless unknown", "turns blocked", "turns a question"],
        [
            [_arm(row), row.right, row.wrong, row.needless_unknown, row.turns_blocked, row.mean_turns]
            for row in result.arms
        ],
    )
    say('\nRight answers (on thin evidence, "unknown"). Trade-offs: won and lost against one agent.')
    for gated in dict.fromkeys(result.design.gated):
        table: dict[str, list[str]] = {}
        for row in result.cells:
            if row.gated == gated:
                judged = f"+{row.won.count} -{row.lost.count} of {row.won.n}" if row.won.n else ""
                table.setdefault(f"{row.kind}, {row.evidence}", []).append(
                    str(row.right) if row.right.n else judged
                )
        say()
        arms = [_arm(row) for row in result.arms if row.gated == gated]
        say_table(["", *arms], [[name, *cells] for name, cells in table.items()])
    say("\nDebates stopped on: " + ", ".join(f"{reason} ({n})" for reason, n in result.stops.items()))
    judge, again = result.judge, result.replicates
    say(f"Judge: picked the first in {judge.picked_first}; same in both orders: {judge.same_in_both_orders}")
    say(
        f"Replicates: chi-squared {again.chi_squared} (df {again.degrees_of_freedom}), p = {again.p}; "
        f"same position in all: {again.same_position}"
    )


def _arm(row: "Row") -> str:
    return row.arm + ", gated" * row.gated
