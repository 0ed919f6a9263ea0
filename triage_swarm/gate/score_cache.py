"""Ask a judge each question once, however many threads want the answer, and hold no lock meanwhile."""

import threading
from collections.abc import Sequence
from concurrent.futures import Future

from triage_swarm.errors import UserError
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.judge import Judge

REMEMBERED_SCORES = 20_000
Pair = tuple[str, str]
ScoreOrFailure = float | Blocked


class ScoreCache:
    def __init__(self, limit: int = REMEMBERED_SCORES) -> None:
        self._limit = limit
        self._known: dict[Pair, Future[ScoreOrFailure]] = {}
        self._lock = threading.Lock()

    def ask(self, judge: Judge, pairs: Sequence[Pair]) -> list[ScoreOrFailure]:
        """Return each pair's score or, where the judge failed, the reason to block. Failures are not kept."""
        with self._lock:
            if len(self._known) > self._limit:
                self._known = {}
            known = self._known
            mine: dict[Pair, Future[ScoreOrFailure]] = {pair: Future() for pair in pairs if pair not in known}
            known.update(mine)
            promised = [known[pair] for pair in pairs]
        try:
            for promise, score in zip(mine.values(), _judged(judge, list(mine)), strict=True):
                promise.set_result(score)
        except BaseException as error:
            for promise in mine.values():
                promise.set_exception(error)
            raise
        finally:
            with self._lock:
                for pair, promise in mine.items():
                    if promise.exception() or isinstance(promise.result(), Blocked):
                        del known[pair]
        return [promise.result() for promise in promised]


def _judged(judge: Judge, pairs: list[Pair]) -> list[ScoreOrFailure]:
    if not pairs:
        return []
    try:
        scores = judge.score(pairs)
        if len(scores) != len(pairs) or not all(0 <= score <= 1 for score in scores):
            raise TypeError("it did not return one probability for each pair")
    except UserError:
        raise
    except Exception as error:  # noqa: BLE001 - whatever went wrong, nothing may pass unjudged
        if isinstance(error, ValueError) and len(pairs) > 1:
            return [_judged(judge, [pair])[0] for pair in pairs]  # One bad pair should not block the rest.
        return [Blocked("judge_failed", f"the judge failed: {type(error).__name__}: {error}")] * len(pairs)
    return list(scores)
