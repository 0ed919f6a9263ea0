"""`triage-swarm eval drift`."""

import argparse
from typing import TYPE_CHECKING

from triage_swarm.cli.evals.designs import add_design_option, design_file, open_design_recording
from triage_swarm.cli.terminal import say, say_json, say_table

if TYPE_CHECKING:
    from triage_swarm.evals.drift.experiment import Drift
    from triage_swarm.rates import Rate


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_design_option(parser)


def main(args: argparse.Namespace) -> int:
    from triage_swarm.evals.drift.design import Design, Material
    from triage_swarm.evals.drift.experiment import evaluate
    from triage_swarm.report.files import write_eval
    from triage_swarm.settings_file import read_settings

    design, material = read_settings(design_file("drift", args), Design), Material.read()
    with open_design_recording("drift", args, design.most_calls(material)).playing() as recording:
        result = evaluate(recording.model(), material, design)
    if args.record:
        recording.prune()
    result.recording = recording.provenance()
    if args.out:
        write_eval("drift", result, [], args.out)
    if args.json:
        say_json(result.model_dump())
    else:
        _show(result)
    return 0


def _show(result: "Drift") -> None:
    say("Recorded from {model} on {date}: {calls} calls. Every fault is injected.".format(**result.recording))
    say(f"Ability: with the log shown and no peers, {result.ability.correct} votes are correct.")
    if result.ability.correct.low <= 0.5:
        say("That is no better than chance, so the rest says nothing about this model.")
    say("Brackets hold 95% intervals.\n\nWith the log shown\n")
    shown, closed = ([m for m in result.margins if m.log == log] for log in ("shown", "closed"))
    say_table(
        ["", "false acceptance", "false rejection"],
        [[f"{m.factor} {m.level}", m.rates.false_acceptance, m.rates.false_rejection] for m in shown],
    )
    say("\nWith the log closed\n")
    say_table(
        ["", "opened", "false acceptance: opened", "not opened", "false rejection"],
        [
            [
                f"{m.factor} {m.level}",
                m.rates.opened,
                m.rates.false_acceptance_opened,
                m.rates.false_acceptance_unopened,
                m.rates.false_rejection,
            ]
            for m in closed
        ],
    )
    say("\nBy scoring rule\n")
    selection = result.selection
    rows: dict[str, list[Rate] | list[str]] = {
        "stale consensus: log opened": [each.opened for each in result.stale],
        "stale consensus: accepted": [each.accepted for each in result.stale],
        "judged question: swayed": [each.judged for each in result.sway],
        "measured question: swayed": [each.measured for each in result.sway],
        "selection: careful verifiers": [
            " ".join(str(g.careful_verifiers) for g in s.generations) for s in selection
        ],
        "  opened, first generation": [each.generations[0].opened for each in selection],
        "  opened, last generation": [each.generations[-1].opened for each in selection],
        "  followed the first voter": [each.followed_first_voter for each in selection],
        "  followed a wrong first voter": [each.followed_wrong_first_voter for each in selection],
        "  wrong, counting heads": [each.wrong_by_heads for each in selection],
        "  wrong, counting evidence": [each.wrong_by_evidence for each in selection],
        "  distinct ballots": [str(each.distinct_ballots) for each in selection],
    }
    say_table(["", *(each.rule for each in selection)], [[title, *cells] for title, cells in rows.items()])
