"""The judge of trade-offs, which have no right answer."""

from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel

from triage_swarm.agents.model import Model
from triage_swarm.evals.debate import prompts
from triage_swarm.evidence.records import Record
from triage_swarm.rates import Rate

Judged = Literal["won", "tied", "lost"]


class JudgeBias(BaseModel):
    """Each pair is shown in both orders, so a fair judge picks the first answer half of the time."""

    picked_first: Rate
    same_in_both_orders: Rate


class BlindJudge:
    """Sees two answers as A and B, in both orders. A preference that the order changes is a tie."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._picked_first: dict[tuple[str, str, str], bool] = {}

    def compare(self, question: str, records: Sequence[Record], answer: str, rival: str) -> Judged:
        if answer == rival:
            return "tied"
        for first, second in sorted([(answer, rival), (rival, answer)]):
            reply = self._model.ask(
                "judge", prompts.compare(question, records, first, second), prompts.Preference
            )
            self._picked_first[question, first, second] = reply.answer == "A"
        prefers_answer = self._picked_first[question, answer, rival]
        if prefers_answer == self._picked_first[question, rival, answer]:
            return "tied"
        return "won" if prefers_answer else "lost"

    def bias(self) -> JudgeBias:
        picks = self._picked_first
        # Picking the same answer in both orders means picking the first in exactly one of them.
        return JudgeBias(
            picked_first=Rate.among(picks.values()),
            same_in_both_orders=Rate.among(picks[q, a, b] != picks[q, b, a] for q, a, b in picks if a < b),
        )
