"""Run each problem under each arm. A recording finishes one problem before it starts the next."""

import logging
from argparse import Namespace
from collections import Counter

from triage_swarm.errors import UserError
from triage_swarm.evals.frame import Output, Result, open_recording
from triage_swarm.evals.unplanted.arms import ARMS, Arms, ProseRun
from triage_swarm.evals.unplanted.labels import read_labels, sheet
from triage_swarm.evals.unplanted.problems import read_problems
from triage_swarm.evals.unplanted.scoring import Arm, score, unlabelled
from triage_swarm.evals.unplanted.story import Story, furthest_invention
from triage_swarm.replay.recording import Recording
from triage_swarm.shipped_files import shipped


class Unplanted(Result):
    problems: int
    # How many problems have only a near miss, by how it differs from them.
    near_misses: dict[str, int]
    arms: dict[str, Arm]
    labelled_by: str
    unlabelled_statements: int
    story: Story | None


class Demo(Result):
    story: Story


def run(args: Namespace) -> Output:
    if args.first is not None and (args.first < 1 or args.record):
        raise UserError("--first takes a number from 1 up, and cannot go with --record")
    folder = args.problems or shipped("evals/unplanted")
    all_problems, labels = read_problems(folder), read_labels(folder)
    problems = all_problems[: args.first]
    runs: dict[str, list[ProseRun]] = {arm: [] for arm in ARMS}
    with open_recording(args, ["--problems", str(args.problems)] if args.problems else []) as recording:
        arms = Arms(recording)
        for number, problem in enumerate(problems, 1):
            for arm in ARMS:
                runs[arm].append(arms.run(problem, arm))
            if args.record:
                logging.getLogger(__name__).warning("Recorded %d of %d problems.", number, len(problems))
        story = furthest_invention(arms, runs["none"], labels)

    every_run = [each for of_arm in runs.values() for each in of_arm]
    blanks = {(each.problem.id, text) for each in every_run for text in unlabelled(each, labels)}
    result = Unplanted(
        problems=len(problems),
        near_misses=Counter(problem.entry.differs_in for problem in problems if problem.entry.differs_in),
        arms={arm: score(runs[arm], runs["none"], labels) for arm in ARMS},
        labelled_by=labels.labelled_by,
        unlabelled_statements=len(blanks),
        story=story,
    )
    return Output(result, recording, files={"labels.toml": sheet(all_problems, every_run, labels)})


def demo(live_checks: bool) -> Demo:
    folder = shipped("evals/unplanted")
    with Recording("unplanted", live_checks=live_checks).playing() as recording:
        arms = Arms(recording)
        ungated = [arms.run(problem, "none") for problem in read_problems(folder)]
        story = furthest_invention(arms, ungated, read_labels(folder))
    if story is None:
        raise UserError("no recorded statement is labelled false, so there is no invention to follow")
    return Demo(story=story, recording=recording.provenance())
