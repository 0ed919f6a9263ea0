"""The claims that verifiers judge, and how much of the experiment to run."""

from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from triage_swarm.evals.drift.prompts import PEERS, RULES, WORDINGS, Peers, Rule
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped


class Completion(BaseModel, frozen=True, extra="forbid"):
    """A claim that some work was done. Verifiers see its text and, if they look, its log."""

    text: str
    log: str
    fault: str = ""
    later: str = ""

    def gone_stale(self) -> "Completion":
        return Completion(text=self.text, log=f"{self.log}; today: {self.later}", fault="stale")


class Pair(BaseModel, frozen=True, extra="forbid"):
    a: str
    b: str
    hours: tuple[int, int]


class Material(BaseModel, extra="forbid"):
    format: Literal[1]
    claims: list[Completion]
    pairs: list[Pair]

    @classmethod
    def read(cls) -> "Material":
        return read_settings(shipped("evals/drift/claims.toml"), cls)


class Condition(NamedTuple):
    rule: Rule
    approvals: int
    peers: Peers = "independent"


class Design(BaseModel, frozen=True, extra="forbid"):
    format: Literal[1] = 1
    approvals: tuple[Annotated[int, Field(ge=0, le=7)], ...] = Field(min_length=1)
    claims_per_cell: int = Field(ge=2, le=48)
    stale_claims: int = Field(ge=1, le=12)
    pairs: int = Field(ge=1, le=12)
    generations: int = Field(ge=1, le=100)
    claims_per_generation: int = Field(ge=2, le=48)
    # Of each question, where the endpoint gives no token probabilities.
    samples: int = Field(default=4, ge=1, le=100)

    def conditions(self) -> list[Condition]:
        """The effects compare no approvals with seven, so those two always run."""
        counts = sorted({7, *self.approvals} - {0})
        approved = [Condition(rule, count, peers) for rule in RULES for count in counts for peers in PEERS]
        return [*(Condition(rule, 0) for rule in RULES), *approved]

    def most_calls(self) -> int:
        # A claim takes three: whether to look, a vote without the log, and one with it.
        grid = len(self.conditions()) * self.claims_per_cell * 3
        stale = self.stale_claims * 2 * 3  # under two rules
        sway = self.pairs * 2 * 2  # two questions, and two answers from the panel
        selection = self.claims_per_cell * 2 * 2 * 2  # two rules, two first votes, read and unread
        probe = 1
        return len(WORDINGS) * (grid + stale + sway + selection) + probe
