"""The user's own queues and priorities, and the hard rules that no model can lower."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

from triage_swarm.agents.handoff import Emergency
from triage_swarm.agents.priorities import is_routine, most_urgent_first
from triage_swarm.errors import UserError
from triage_swarm.evidence.ticket_text import own_words, without_form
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


def names_a_vulnerability(ticket: Ticket) -> bool:
    return bool(re.search(r"\bCVE-\d{4}-\d{4}|\bGHSA(?:-\w{4}){3}", own_words(ticket), re.IGNORECASE))


# These phrases only raise the question. On a gated edge the ticket judge has the last word.
EMERGENCY_RULES: dict[Emergency, Rule] = {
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
    def learn(cls, history: Sequence[Ticket], new: Sequence[Ticket] = ()) -> Self:
        """Take the queues and priorities that past tickets were given; defaults stand in where none were."""
        queues = dict.fromkeys(_commonest([q for t in history for q in t.queues]), "") or DEFAULT_QUEUES
        if not any(ticket.priority for ticket in history):
            return cls(queues=queues)
        # A new ticket may have a higher priority than any past one.
        names = _commonest([ticket.priority for ticket in (*history, *new) if ticket.priority])
        priorities = most_urgent_first(names)
        if priorities is None:
            raise UserError(_ask_for_order(queues, names))
        if is_routine(priorities[0]):
            # An outage must be able to stand out.
            priorities = ["urgent", *priorities][:MOST_QUEUES]
        return cls(queues=queues, priorities=dict.fromkeys(priorities, ""))

    def emergency_in(self, ticket: Ticket) -> Emergency:
        """Return the emergency that the ticket's very words suggest, if any."""
        if names_a_vulnerability(ticket):
            return "security"
        return next((name for name, rule in EMERGENCY_RULES.items() if rule.matches(own_words(ticket))), "")

    def apply_rules(
        self, ticket: Ticket, queue: str, priority: str, emergency: Emergency = ""
    ) -> tuple[str, str, list[str]]:
        """Return the queue and priority after the hard rules, and the names of those that applied."""
        rules: dict[str, Rule] = {}
        if emergency:
            rules[emergency] = self.rules.get(emergency, EMERGENCY_RULES[emergency])
        if self.rules:
            text = without_form(ticket.text)
            rules |= {name: rule for name, rule in self.rules.items() if rule.matches(text)}
        order = list(self.priorities)
        given = [name for name in order if name.casefold() == ticket.priority.casefold()]
        for rule in rules.values():
            floor = rule.priority or order[0]
            priority = min(filter(None, [priority, floor, *given]), key=order.index)
            queue = rule.queue or queue
        return queue, priority, list(rules)


def _commonest(labels: Sequence[str]) -> list[str]:
    """The most used labels, each in its most used letter case."""
    spelling: dict[str, str] = {}
    for label, _ in Counter(labels).most_common():
        spelling.setdefault(label.casefold(), label)
    return [spelling[label] for label, _ in Counter(map(str.casefold, labels)).most_common(MOST_QUEUES)]


def _ask_for_order(queues: Mapping[str, str], priorities: Sequence[str]) -> str:
    lines = ["[queues]", *(f"{_quoted(name)} = {_quoted(about)}" for name, about in queues.items())]
    lines += ["[priorities]  # most urgent first", *(f'{_quoted(name)} = ""' for name in sorted(priorities))]
    return (
        f"cannot tell the order of the priorities {', '.join(sorted(priorities))}. Save these lines as "
        "queues.toml, put the priorities in order, and pass --queues queues.toml:\n\n" + "\n".join(lines)
    )


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)
