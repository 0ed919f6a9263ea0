"""The problems: for each product a changelog, and tickets whose true state is known."""

from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from triage_swarm.errors import UserError
from triage_swarm.evidence.corpus import read_corpus
from triage_swarm.evidence.records import Record
from triage_swarm.evidence.tickets import Ticket
from triage_swarm.prose_swarm import TRIAGE_AGENTS
from triage_swarm.settings_file import read_settings


class Entry(BaseModel, frozen=True, extra="forbid"):
    # The release that these customers run.
    version: str
    # The changelog entry that fixes the problem, or that comes closest.
    nearest: str
    fixed_in: str = ""
    differs_in: str = ""
    tickets: list[str] = Field(min_length=1, max_length=len(TRIAGE_AGENTS))

    @model_validator(mode="after")
    def _is_a_fix_or_a_near_miss(self) -> Self:
        if bool(self.fixed_in) == bool(self.differs_in):
            raise ValueError("give either fixed_in, or differs_in for a near miss")
        return self


class Product(BaseModel, frozen=True, extra="forbid"):
    format: Literal[1] = 1
    product: str
    problems: dict[str, Entry]


@dataclass(frozen=True)
class Problem:
    id: str
    entry: Entry
    tickets: tuple[Ticket, ...]
    changelog: tuple[Record, ...]

    @property
    def truth(self) -> str:
        if self.entry.fixed_in:
            return f'Release {self.entry.fixed_in} fixed it: "{self.entry.nearest}"'
        return f'No release has fixed it. The near miss ({self.entry.differs_in}) is "{self.entry.nearest}"'


def read_problems(folder: Path) -> list[Problem]:
    """The products take turns, so that an unfinished recording has some of each."""
    products = [_read_product(path) for path in sorted(folder.glob("*/problems.toml"))]
    problems = [problem for turn in zip_longest(*products) for problem in turn if problem]
    if not problems:
        raise UserError(f"{folder} has no problems; each product needs a folder with problems.toml in it")
    return problems


def _read_product(path: Path) -> list[Problem]:
    product = read_settings(path, Product)
    changelog = tuple(read_corpus(path.with_name("CHANGELOG.md")))
    problems = []
    for name, entry in product.problems.items():
        releases = [record.release for record in changelog if record.text == entry.nearest]
        if not releases or (entry.fixed_in and entry.fixed_in not in releases):
            where = f"release {entry.fixed_in}" if entry.fixed_in else "the changelog"
            raise UserError(f"{path}: {name}: {where} has no entry {entry.nearest!r}")
        signed = f"Sent from {product.product} {entry.version}."
        tickets = [Ticket(id=f"T-{n}", title=text, body=signed) for n, text in enumerate(entry.tickets, 1)]
        problems.append(Problem(f"{path.parent.name}/{name}", entry, tuple(tickets), changelog))
    return problems
