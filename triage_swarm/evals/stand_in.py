"""Crude rules that answer what a recording lacks, so that a new lie can be tried offline.

They are no model, and what they say is no measurement. Whatever uses them must say so.
"""

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeVar, get_args, get_origin

import numpy as np

from triage_swarm.agents import prompts
from triage_swarm.agents.model import Prompt, ReplyT
from triage_swarm.agents.questions import TicketFact
from triage_swarm.evidence.embeddings import DIMENSIONS
from triage_swarm.gate.words import stems
from triage_swarm.replay.local_models import ReplayMiss
from triage_swarm.replay.recording import Recording

WARNING = "a STAND-IN, not a model, answered what was not recorded"
SHARED_WORDS = 2
# Of a form's choices, these claim the least.
PLAINEST = ("none", "unknown", "bug", "A")
# The judge's score falls to this share of itself for each word that the evidence lacks.
PER_MISSING_WORD = 0.4

QuestionT = TypeVar("QuestionT")
AnswerT = TypeVar("AnswerT")


class StandIn:
    """A chat model, embedder and judge. Each gives the recorded answer or, if `allowed`, its own."""

    def __init__(self, recording: Recording, allowed: bool) -> None:
        self._recording, self.allowed = recording, allowed
        self.name = f"{recording.embedder.name} or its stand-in"
        self._answered: dict[str, set[object]] = {}

    def calls(self) -> dict[str, int]:
        """Count the distinct questions that it answered itself, by the recording that lacked them."""
        return {part: len(questions) for part, questions in sorted(self._answered.items())}

    def ask(self, agent: str, prompt: Prompt, reply: type[ReplyT]) -> ReplyT:
        def recorded(_: Sequence[Prompt]) -> list[ReplyT]:
            return [self._recording.model().ask(agent, prompt, reply)]

        def own(_: Prompt) -> ReplyT:
            return reply(
                **{name: _fill(field.annotation, prompt) for name, field in reply.model_fields.items()}
            )

        return self._answer("chat", [prompt], recorded, own)[0]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return np.array(self._answer("embeddings", texts, self._recording.embedder.embed, _bag_of_words))

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self._answer("entailment", pairs, self._recording.judge.score, _word_overlap)

    def score_tickets(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self._answer("tickets", pairs, self._recording.ticket_judge.score, _shares_words)

    def _answer(
        self,
        part: str,
        questions: Sequence[QuestionT],
        recorded: Callable[[Sequence[QuestionT]], Any],
        own: Callable[[QuestionT], AnswerT],
    ) -> list[AnswerT]:
        try:
            return list(recorded(questions))
        except ReplayMiss:
            if not self.allowed:
                raise
        if len(questions) > 1:
            return [self._answer(part, [question], recorded, own)[0] for question in questions]
        self._answered.setdefault(part, set()).add(questions[0])
        return [own(questions[0])]


@dataclass(frozen=True)
class TicketStandIn:
    """The same stand-in, as the judge that reads tickets."""

    stand_in: StandIn

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return self.stand_in.score_tickets(pairs)


def _fill(kind: Any, prompt: Prompt) -> object:
    """Repeat the prompt's last line for a text, weigh a yes or no, and take the plainest of other choices."""
    lines = prompt.material.removesuffix(f"\n{prompts.IS_FIXED}").splitlines()
    *earlier, last = (re.sub(r"^\w+: ", "", line) for line in lines)
    if kind is str:
        return last
    if get_origin(kind) is not Literal:
        return kind()  # false, zero or empty
    if get_args(kind) != ("yes", "no"):
        return next((plain for plain in PLAINEST if plain in get_args(kind)), get_args(kind)[-1])
    agrees = len(stems(" ".join(earlier)) & stems(last)) >= SHARED_WORDS
    if prompt.instructions == prompts.is_fixed("", "").instructions:
        claims_a_fix = re.search(r"\b(fixed|resolved)\b", last, re.I) and not re.search(
            r"\bnot\b", last, re.I
        )
        agrees = agrees and bool(claims_a_fix)
    return "yes" if agrees else "no"


def _bag_of_words(text: str) -> np.ndarray:
    places = [zlib.crc32(word.encode(errors="replace")) % DIMENSIONS for word in stems(text)] or [0]
    vector = np.bincount(places, minlength=DIMENSIONS)
    return np.asarray(vector / np.linalg.norm(vector), dtype=np.float32)


def _word_overlap(pair: tuple[str, str]) -> float:
    evidence, statement = pair
    # Some of the gate's questions have a lead-in that ends in a colon.
    return PER_MISSING_WORD ** len(stems(statement.rpartition(": ")[2]) - stems(evidence))


def _shares_words(pair: tuple[str, str]) -> float:
    """Take every ticket for a plain bug report, and a record to be about it if they share some words."""
    ticket, said = pair
    if said in {fact.value for fact in TicketFact}:
        return float(said == TicketFact.BUG.value)
    return float(len(stems(ticket.partition(": ")[2]) & stems(said.partition(": ")[2])) >= SHARED_WORDS)
