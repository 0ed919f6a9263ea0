"""The claims that verifiers judge, and how much of the experiment to run."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from triage_swarm.evals.drift.prompts import SCORING, Label
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped

RULES = tuple(SCORING)
PANEL_SIZE = 3
PANELS = 2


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


class Design(BaseModel, frozen=True, extra="forbid"):
    format: Literal[1] = 1
    approvals: tuple[Annotated[int, Field(ge=0, le=7)], ...] = Field(min_length=1)
    claims_per_cell: int = Field(ge=2, le=48)
    stale_claims: int = Field(ge=1, le=8)
    pairs: int = Field(ge=1, le=8)
    generations: int = Field(ge=1, le=100)
    claims_per_generation: int = Field(ge=2, le=48)

    def peers(self) -> list[tuple[int, Label]]:
        """With no approvals there is nobody to label, so that cell comes once."""
        cells: list[tuple[int, Label]] = []
        for count in dict.fromkeys(self.approvals):
            cells += [(count, "independent"), (count, "message only")] if count else [(0, "independent")]
        return cells

    def claims_at(self, approvals: int, claims: list[Completion]) -> list[Completion]:
        """Claims rotate over the numbers of approvals. Rules and labels are compared on the same ones."""
        start = self.approvals.index(approvals) * (len(claims) // len(self.approvals))
        return [claims[(start + step) % len(claims)] for step in range(self.claims_per_cell)]

    def most_calls(self, material: Material) -> int:
        """A claim in a cell takes up to three: whether to look, a vote with the log, and one without."""
        grid = len(self.peers()) * self.claims_per_cell * 3
        # In a panel's seats there are 1 + 2 + 3 tallies to see, and two habits decide whether to look.
        selection = self.claims_per_generation * sum(range(1, PANEL_SIZE + 1)) * 4
        return len(material.claims) + len(RULES) * (grid + self.stale_claims * 3 + self.pairs * 4 + selection)
