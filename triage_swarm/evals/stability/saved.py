"""Score the runs of an earlier `--out` folder again, under today's envelope and labels."""

from collections.abc import Sequence
from pathlib import Path

from pydantic import ValidationError

from triage_swarm.errors import UserError
from triage_swarm.evals.stability.larkpad import SECOND_CHANCE, SECOND_SOURCE, Larkpad
from triage_swarm.evals.stability.result import Stability
from triage_swarm.evals.stability.running import Finished, Runner
from triage_swarm.evals.stability.system import Observation, Setting, Trial
from triage_swarm.report.trace import read_trace


def saved_runs(folder: Path, system: Larkpad) -> tuple[Runner, list[Setting]]:
    """Return a runner that looks its trials up, and the settings that it has."""
    try:
        result = Stability.model_validate_json((folder / "stability.json").read_bytes())
    except ValidationError as error:
        raise UserError(f"{folder / 'stability.json'} is not a result of `eval stability`") from error
    variants = {name: name for name in (SECOND_SOURCE, SECOND_CHANCE)}
    settings = {a.arm: Setting(a.arm, tuple(a.edges), variants.get(a.arm, "")) for a in result.arms}
    trials = [
        (Trial(settings[row.arm]._replace(name=""), row.seed, row.case), row.error) for row in result.runs
    ]
    completed, runs = [trial for trial, error in trials if not error], read_trace(folder / "trace.jsonl")
    if len(runs) != len(completed):
        raise UserError(f"{folder}: trace.jsonl has {len(runs)} runs, and stability.json {len(completed)}")
    traces, errors = dict(zip(completed, runs, strict=True)), dict(trials)

    def look_up(trial: Trial) -> Finished:
        if trial not in errors:
            raise UserError(f"{folder} has no run of {trial.case or 'the baseline'} on seed {trial.seed}")
        if errors[trial]:
            return Finished(None, Observation(error=errors[trial]))
        return Finished(traces[trial], system.observe(trial, traces[trial]))

    def runner(wanted: Sequence[Trial]) -> list[Finished]:
        return [look_up(trial) for trial in wanted]

    return runner, list(settings.values())
