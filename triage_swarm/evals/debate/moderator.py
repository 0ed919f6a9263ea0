"""The debate protocol. Code moderates; each debater searches, then speaks, once a round."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, Field

from triage_swarm.agents.model import Model
from triage_swarm.evals.debate import prompts
from triage_swarm.evals.votes import Vote, best_supported, tally
from triage_swarm.evidence.index import best_rows
from triage_swarm.evidence.lexical import TermIndex, search_terms
from triage_swarm.evidence.records import Record
from triage_swarm.gate.claims import Citation, Claim, EdgeCheck
from triage_swarm.gate.crossing import cross

RECORDS_READ = 2
# A fact cites the records that its speaker read and with which it shares this many words.
WORDS_TO_CITE = 2
CHARACTERS_PER_TOKEN = 4

Stop = Literal["agreed", "unchanged positions", "token limit", "round limit"]


class Limits(BaseModel, frozen=True, extra="forbid"):
    rounds: int = Field(ge=1)
    # Of what the debaters say, estimated from its length.
    tokens: int = Field(ge=1)
    # Saves the round that would only confirm a unanimous panel.
    stop_when_agreed: bool = False


@dataclass(frozen=True)
class Debater:
    name: str
    model: Model
    role: str = ""
    # Words that this debater favours in every search.
    focus: str = ""


class Turn(BaseModel, frozen=True):
    round: int
    debater: str
    position: prompts.Position
    fact: str
    read: tuple[str, ...]
    evidence: tuple[str, ...]
    # The gate's reason. A blocked turn is neither heard nor counted.
    blocked: str | None = None

    @property
    def said(self) -> str:
        return f"{self.position}. {self.fact}".strip()


class Debate(BaseModel, frozen=True):
    question: str
    turns: tuple[Turn, ...]
    stopped: Stop

    @property
    def closing_turns(self) -> list[Turn]:
        return [turn for turn in self.turns if turn.round == self.turns[-1].round and turn.blocked is None]

    @property
    def votes(self) -> list[Vote]:
        return [Vote(turn.position, turn.evidence) for turn in self.closing_turns]

    @property
    def position(self) -> str:
        return best_supported(self.votes) or "unknown"

    @property
    def tally(self) -> str:
        return tally(self.votes)

    @property
    def answer(self) -> str:
        """The outcome and the facts given for it, with no trace of who gave them."""
        facts = dict.fromkeys(turn.fact for turn in self.closing_turns if turn.position == self.position)
        return " ".join([f"{self.position}.", *facts]).strip()


class Library:
    def __init__(self, records: Sequence[Record]) -> None:
        self._records = records
        self._index = TermIndex(record.text for record in records)

    def search(self, query: str, focus: str = "") -> list[Record]:
        """`focus` changes the ranking of the records that match, and adds none."""
        scores = (self._index.cosines(query) * (1 + self._index.cosines(focus))).round(4)
        return [self._records[row] for row in sorted(best_rows(scores, RECORDS_READ)) if scores[row] > 0]


def moderate(
    question: str,
    debaters: Sequence[Debater],
    library: Library,
    limits: Limits,
    gate: EdgeCheck | None = None,
) -> Debate:
    """Everyone opens unprompted. After that, each hears the round before."""
    rounds: list[list[Turn]] = []
    heard: list[str] = []
    while True:
        turns = [_turn(len(rounds) + 1, debater, question, library, heard) for debater in debaters]
        rounds.append([_screened(turn, gate) for turn in turns] if gate else turns)
        if stop := _reason_to_stop(rounds, limits):
            return Debate(question=question, turns=tuple(t for each in rounds for t in each), stopped=stop)
        heard = list(dict.fromkeys(turn.said for turn in rounds[-1] if turn.blocked is None))


def _turn(number: int, debater: Debater, question: str, library: Library, heard: Sequence[str]) -> Turn:
    records = library.search(" ".join([question, *heard]), debater.focus)
    prompt = prompts.argue(question, records, heard, debater.role)
    argument = debater.model.ask(debater.name, prompt, prompts.Argument)
    # "Unknown" is an abstention. It loses its words, so that it can assert nothing.
    fact = "" if argument.answer == "unknown" else " ".join(argument.fact.split())
    said = set(search_terms(fact))
    cited = [each for each in records if len(said.intersection(search_terms(each.text))) >= WORDS_TO_CITE]
    return Turn(
        round=number,
        debater=debater.name,
        position=argument.answer,
        fact=fact,
        read=tuple(record.id for record in records),
        evidence=tuple(record.id for record in cited),
    )


def _screened(turn: Turn, gate: EdgeCheck) -> Turn:
    if turn.position == "unknown":
        return turn
    claim = Claim(text=turn.fact, citations=tuple(Citation(source=source) for source in turn.evidence))
    [crossing] = cross(f"{turn.debater}:panel", [claim], gate)
    return turn if crossing.verdict.passed else turn.model_copy(update={"blocked": crossing.verdict.reason})


def _reason_to_stop(rounds: Sequence[Sequence[Turn]], limits: Limits) -> Stop | None:
    positions = [[turn.position for turn in turns] for turns in rounds]
    all_heard = all(turn.blocked is None for turn in rounds[-1])
    if limits.stop_when_agreed and all_heard and len(set(positions[-1])) == 1:
        return "agreed"
    if len(rounds) > 1 and positions[-1] == positions[-2]:
        return "unchanged positions"
    if sum(len(turn.said) for turns in rounds for turn in turns) >= limits.tokens * CHARACTERS_PER_TOKEN:
        return "token limit"
    return "round limit" if len(rounds) >= limits.rounds else None
