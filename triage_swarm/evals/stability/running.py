"""Run trials and observe them, here or in several processes. Nothing here scores."""

import multiprocessing
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Any, NamedTuple

from triage_swarm.errors import UserError
from triage_swarm.evals.measures import Observation
from triage_swarm.evals.stability.system import System, Trial

TRIALS_PER_TASK = 12


class Finished(NamedTuple):
    # None if the run crashed.
    trace: Any
    seen: Observation


Runner = Callable[[Sequence[Trial]], list[Finished]]
Opener = Callable[[], AbstractContextManager[System[Any]]]


def attempt(system: System[Any], trial: Trial) -> Finished:
    """A graph that crashes has failed its trial. A missing recording is no result, and stops the eval."""
    try:
        trace = system.run(trial)
    except UserError as error:
        raise UserError(str(error)) from error  # the plain class can cross from one process to another
    except Exception as error:  # noqa: BLE001 - it is reported, and stays in the denominator
        return Finished(None, Observation(error=f"{type(error).__name__}: {error}"))
    return Finished(trace, system.observe(trial, trace))


def one_by_one(system: System[Any]) -> Runner:
    return lambda trials: [attempt(system, trial) for trial in trials]


@contextmanager
def in_processes(open_system: Opener, jobs: int) -> Iterator[Runner]:
    """Processes and not threads, since a cassette patches its whole process. Each opens its own system."""
    spawn = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, spawn, initializer=_open, initargs=(open_system,)) as pool:
        yield lambda trials: list(pool.map(_attempt, trials, chunksize=TRIALS_PER_TASK))


class _Worker:
    """What one worker process keeps from one trial to the next."""

    # Never closed: the cassette plays until the process ends.
    playing = ExitStack()
    system: System[Any]


def _open(open_system: Opener) -> None:
    _Worker.system = _Worker.playing.enter_context(open_system())


def _attempt(trial: Trial) -> Finished:
    return attempt(_Worker.system, trial)
