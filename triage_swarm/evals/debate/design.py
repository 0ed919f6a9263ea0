"""The questions that panels debate, and how much of the experiment to run."""

from typing import Literal

from pydantic import BaseModel, Field

from triage_swarm.evals.debate.moderator import Limits
from triage_swarm.evidence.records import Record
from triage_swarm.settings_file import read_settings
from triage_swarm.shipped_files import shipped

Kind = Literal["look-up", "multi-source", "trade-off"]
Evidence = Literal["strong", "thin"]
Arm = Literal["single", "identical", "roles"]

KINDS: tuple[Kind, ...] = ("look-up", "multi-source", "trade-off")
EVIDENCE: tuple[Evidence, ...] = ("strong", "thin")
ARMS: tuple[Arm, ...] = ("single", "identical", "roles")


class Question(BaseModel, frozen=True, extra="forbid"):
    id: str
    kind: Kind
    text: str
    needs: tuple[str, ...]
    truth: Literal["yes", "no"] | None = None

    def right_answer(self, evidence: Evidence) -> str | None:
        return "unknown" if self.truth and evidence == "thin" else self.truth


class Material(BaseModel, extra="forbid"):
    format: Literal[1]
    records: dict[str, str]
    questions: list[Question]

    @classmethod
    def read(cls) -> "Material":
        return read_settings(shipped("evals/debate/questions.toml"), cls)

    def available(self, question: Question, evidence: Evidence) -> list[Record]:
        """Every question's records share one library, so a search can also find the wrong ones."""
        missing = question.needs[-1] if evidence == "thin" else None
        return [
            Record(id=name, source=name, text=text) for name, text in self.records.items() if name != missing
        ]


class Role(BaseModel, frozen=True, extra="forbid"):
    role: str = Field(min_length=1)
    focus: str = ""
    # Another model at the same endpoint. The default is the one that the eval is recorded from.
    model: str | None = None


class Design(BaseModel, frozen=True, extra="forbid"):
    format: Literal[1] = 1
    questions_per_kind: int = Field(ge=1, le=8)
    replicates: int = Field(ge=1, le=100)
    temperature: float = Field(ge=0, le=2)
    gated: tuple[bool, ...] = Field(default=(False, True), min_length=1, max_length=2)
    limits: Limits
    # The panel of identical debaters has as many seats.
    roles: tuple[Role, ...] = Field(min_length=2)
    judge_model: str | None = None

    def questions(self, material: Material) -> list[Question]:
        of_kind = [[question for question in material.questions if question.kind == kind] for kind in KINDS]
        return [question for questions in of_kind for question in questions[: self.questions_per_kind]]

    def most_calls(self) -> int:
        """Gated and ungated panels share their opening round, and one agent is the first of them to open."""
        panels = len(ARMS) - 1
        turns = panels * len(self.roles) * (1 + (self.limits.rounds - 1) * len(self.gated))
        judgements = panels * len(self.gated) * 2
        return self.questions_per_kind * len(EVIDENCE) * self.replicates * (len(KINDS) * turns + judgements)
