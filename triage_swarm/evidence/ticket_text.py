"""The parts of a ticket that tell it from others: not its form, its greeting or its pasted code."""

import re
from collections import defaultdict
from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from triage_swarm.evidence.tickets import Ticket

SEARCHED_CHARACTERS = 6000
GIST_CHARACTERS = 600
# A line belongs to a template when this many differently titled tickets have it, and this share of all.
TEMPLATE_TICKETS = 5
TEMPLATE_SHARE = 0.01

_FENCE = re.compile(r"\{(?:code|noformat)(?::[^}\n]{0,200})?\}|```\w*|~~~|</?pre>")
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_LINK = re.compile(r"\|?https?://[^\s\])]+|!\S{1,200}\.(?:png|jpe?g|gif)[^!\n]{0,40}!|\[~[^\]\n]{1,80}\]")
_MARKUP = re.compile(
    r"\{\{|\}\}|\{(?:html|quote|color|panel)[^}\n]{0,80}\}|</?(?:p|div|br|li|ul|ol|h\d)>|[*`]"
)
_BULLET = re.compile(r"^(?:h\d\.|[#>|\-=_\s]+|\d{1,2}[.)]\s)+")
_FORM_LABEL = re.compile(
    r"^(?:(?:steps?|how) to (?:reproduce|repro|test)(?: the \w+)?|repro(?:duction)?(?: steps| sequence)?"
    r"|(?:expected|actual|current)(?: (?:results?|behaviou?r))?|describe the bug|to reproduce"
    r"|(?:problem|issue|bug)(?: description)?|description|summary|results?|notes?|steps"
    r"|(?:test|sample|example) ?(?:case|code)|hi|hello|thanks|thank you|regards)\s*(?:[:,.!]\s*|$)",
    re.IGNORECASE,
)
_CHECKBOX = re.compile(r"^\[[ xX]\]")
_CODE_LINE = re.compile(
    r"[;{}]$|^\}|^at \S+\(|^(?:var|const|let) \w+ ?=|^//|^\[(?:INFO|DEBUG|TRACE)\]|^</?\w+"
)


class TicketText(NamedTuple):
    title: str
    prose: tuple[str, ...]
    # Code, logs and stack traces: worth matching word for word, but noise to an embedding model.
    pasted: tuple[str, ...]

    @property
    def gist(self) -> str:
        return " ".join((f"{self.title}.", *(self.prose or self.pasted)))[:GIST_CHARACTERS]

    def without(self, template: AbstractSet[str]) -> "TicketText":
        return self._replace(prose=tuple(line for line in self.prose if line.casefold() not in template))


def split_ticket(ticket: Ticket) -> TicketText:
    prose: list[str] = []
    pasted: list[str] = []
    body = _COMMENT.sub("", ticket.body[:SEARCHED_CHARACTERS])
    for number, block in enumerate(_FENCE.split(body)):
        for raw in block.splitlines():
            line = " ".join(raw.split())
            if number % 2 == 0:
                line = _BULLET.sub("", _MARKUP.sub("", _LINK.sub("", line)))
                line = _FORM_LABEL.sub("", line).strip()
            if any(map(str.isalnum, line)) and not _CHECKBOX.match(line):
                (pasted if number % 2 or _CODE_LINE.search(line) else prose).append(line)
    return TicketText(" ".join(ticket.title[:GIST_CHARACTERS].split()), tuple(prose), tuple(pasted))


def template_lines(texts: Sequence[TicketText]) -> set[str]:
    """Return the lines, case-folded, that a form or a signature puts in many tickets."""
    titles: dict[str, set[str]] = defaultdict(set)
    for text in texts:
        for line in text.prose:
            titles[line.casefold()].add(text.title)
    enough = max(TEMPLATE_TICKETS, TEMPLATE_SHARE * len(texts))
    return {line for line, seen in titles.items() if len(seen) >= enough}
