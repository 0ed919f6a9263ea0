"""The user's own queues and priorities, and the hard rules that no model can lower."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from triage_swarm.evidence.tickets import Ticket
from triage_swarm.settings_file import read_settings

MOST_QUEUES = 20
DEFAULT_QUEUES = {
    "bugs": "crashes, bugs and anything that does not work",
    "billing": "invoices, charges, plans and refunds",
    "accounts": "passwords, signing in and account security",
    "questions": "how-to questions and feature requests",
}
DEFAULT_PRIORITIES = {
    "urgent": "an outage, lost data or a break-in",
    "high": "a crash, a wrong charge, or the customer cannot work",
    "normal": "a bug that the customer can live with",
    "low": "a question or a suggestion",
}
# The priority names of the common trackers, most urgent first. Other names rank between these two groups.
ABOVE_AVERAGE = ("p0", "blocker", "emergency", "urgent", "highest", "p1", "critical", "high", "p2", "major")
AVERAGE_AND_BELOW = (
    *("medium", "normal", "p3", "minor", "low", "p4", "lowest", "trivial", "p5"),
    *("none", "no priority", "--"),
)


class Rule(BaseModel, frozen=True, extra="forbid"):
    """A ticket that holds one of the phrases goes to a person. A `*` stands for up to three words."""

    phrases: tuple[Annotated[str, Field(pattern=r"\w")], ...] = Field(min_length=1)
    priority: str = ""  # the least it gets; the most urgent, unless given
    queue: str = ""

    def matches(self, text: str) -> bool:
        words = f" {' '.join(_WORD.findall(text.casefold()))} "
        return any(re.search(_pattern(phrase), words) for phrase in self.phrases)


_WORD = re.compile(r"\w+")


def _pattern(phrase: str) -> str:
    words = re.findall(r"\w+|\*", phrase.casefold())
    return "".join(r"(?: \w+){0,3}" if word == "*" else f" {word}" for word in words) + " "


def _rule(phrases: str) -> Rule:
    return Rule(phrases=tuple(phrases.split(", ")))


DEFAULT_RULES = {
    "outage": _rule(
        "outage, service * down, site * down, production * down, server is down, servers are down, "
        "app is down, down for everyone, down for all, down for the whole, nobody can, no one can"
    ),
    "data loss": _rule(
        "data loss, loss of data, lost * data, losing * data, data * lost, data * gone, data * wiped, "
        "data corruption, data * corrupted, lost all, lost everything, all my * gone, all our * gone, "
        "all my * disappeared, all our * disappeared, all my * deleted, all our * deleted"
    ),
    "security": _rule(
        "hacked, breach, breached, vulnerability, compromised, phishing, unauthorized access, "
        "unauthorised access, security issue, security hole, security flaw, sql injection, xss, "
        "remote code execution, leaked * password, password * leaked, key * leaked, see another * data"
    ),
}


class Queues(BaseModel, frozen=True, extra="forbid"):
    """Names, each with a few words that tell the model what belongs there. Priorities: most urgent first."""

    format: Literal[1] = 1
    queues: dict[str, str] = Field(default=DEFAULT_QUEUES, min_length=1, max_length=100)
    priorities: dict[str, str] = Field(default=DEFAULT_PRIORITIES, min_length=1, max_length=20)
    rules: dict[str, Rule] = {}

    @model_validator(mode="after")
    def _rules_use_known_names(self) -> Self:
        for name, rule in self.rules.items():
            for value, known in ((rule.priority, self.priorities), (rule.queue, self.queues)):
                if value and value not in known:
                    raise ValueError(f"the rule {name!r} names {value!r}, which is not one of {list(known)}")
        return self

    @classmethod
    def read(cls, path: Path) -> Self:
        return read_settings(path, cls)

    @classmethod
    def learn(cls, history: Sequence[Ticket]) -> Self:
        """Take the queues and priorities that past tickets were given; defaults stand in where none were."""
        queues = _commonest([queue for ticket in history for queue in ticket.queues])
        priorities = sorted(_commonest([t.priority for t in history if t.priority]), key=_urgency)
        return cls(
            queues=dict.fromkeys(queues, "") or DEFAULT_QUEUES,
            priorities=dict.fromkeys(priorities, "") or DEFAULT_PRIORITIES,
        )

    def apply_rules(self, ticket: Ticket, queue: str, priority: str) -> tuple[str, str, list[str]]:
        """Return the queue and priority after the hard rules, and the names of those that applied."""
        rules = {
            name: rule for name, rule in (DEFAULT_RULES | self.rules).items() if rule.matches(ticket.text)
        }
        order = list(self.priorities)
        for rule in rules.values():
            floor = rule.priority or order[0]
            priority = min(priority, floor, key=order.index) if priority else floor
            queue = rule.queue or queue
        return queue, priority, list(rules)


def _commonest(labels: Sequence[str]) -> list[str]:
    """The most used labels, each in its most used letter case."""
    spelling: dict[str, str] = {}
    for label, _ in Counter(labels).most_common():
        spelling.setdefault(label.casefold(), label)
    return [spelling[label] for label, _ in Counter(map(str.casefold, labels)).most_common(MOST_QUEUES)]


def _urgency(priority: str) -> tuple[int, str]:
    known = (*ABOVE_AVERAGE, "", *AVERAGE_AND_BELOW)
    name = priority.casefold()
    return known.index(name if name in known else ""), name
