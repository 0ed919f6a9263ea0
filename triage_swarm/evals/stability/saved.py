"""Score the runs of an earlier `--out` folder again, under today's envelope and labels."""

import json
from pathlib import Path

from triage_swarm.errors import UserError, refuse_newer_format
from triage_swarm.evals.measures import Observation
from triage_swarm.evals.stability.adapter import VARIANTS, SwarmAdapter
from triage_swarm.evals.stability.result import FORMAT
from triage_swarm.evals.stability.running import Finished, Runner
from triage_swarm.evals.stability.system import Setting, Trial
from triage_swarm.report.trace import read_trace


def saved_runs(folder: Path, system: SwarmAdapter) -> tuple[Runner, list[Setting]]:
    """Return a runner that looks its trials up, and the settings that it has."""
    path, settings = folder / "stability.json", {}
    # Only the keys that say which run is which are read, and every format so far has the same ones.
    try:
        saved = json.loads(path.read_bytes())
        refuse_newer_format(path, saved["format"], FORMAT)
        for arm in saved["arms"]:
            name = arm["arm"]
            settings[name] = Setting(name, tuple(arm["edges"]), name if name in VARIANTS else "")
        rows = [(Trial(settings[r["arm"]], r["seed"], r["case"]), r["error"]) for r in saved["runs"]]
        errors = dict(rows)
    except (ValueError, LookupError, TypeError) as error:
        raise UserError(f"{path} is not a result of `eval stability`") from error
    completed, runs = [trial for trial, error in rows if not error], read_trace(folder / "trace.jsonl")
    if len(runs) != len(completed):
        raise UserError(f"{folder}: trace.jsonl has {len(runs)} runs, and stability.json {len(completed)}")
    traces = dict(zip(completed, runs, strict=True))

    def look_up(trial: Trial) -> Finished:
        if trial not in errors:
            raise UserError(f"{folder} has no run of {trial.case or 'the baseline'} on seed {trial.seed}")
        if errors[trial]:
            return Finished(None, Observation(error=errors[trial]))
        return Finished(traces[trial], system.observe(trial, traces[trial]))

    return lambda trials: [look_up(trial) for trial in trials], list(settings.values())
