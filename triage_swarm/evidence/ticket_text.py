"""The parts of a ticket that tell it from others: not its form, its greeting or its pasted code."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from triage_swarm.evidence.lexical import search_terms
from triage_swarm.evidence.tickets import Ticket

SEARCHED_CHARACTERS = 6000
LONGEST_BODY = 50_000
GIST_CHARACTERS = 600
# What the models read of a ticket: its prose, and the start of any log or code that was pasted into it.
READ_CHARACTERS, PASTED_CHARACTERS = 2400, 300
# Wording can belong to a template when this many different tickets have it, and this share of all.
TEMPLATE_TICKETS = 3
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
_FORM_LINE = re.compile(r"^ {0,3}(?:[-*] +\[[ xX]\].*|_No response_\s*)$", re.MULTILINE)
_FORM_HEADING = re.compile(r"^#{2,4} +(?:\S+ +){0,4}\S+[ \t\r]*$", re.MULTILINE)
_CODE_LINE = re.compile(
    r"[;{}]$|^\}|^at \S+\(|^(?:var|const|let) \w+ ?=|^//|^\[(?:INFO|DEBUG|TRACE)\]|^</?\w+"
)
# A rough cut, enough to find a template's sentences. What the gate checks is split in gate/sentences.py.
_STOP_THEN_CAPITAL = re.compile(r"(?<=\w\w[.!?]) (?=[A-Z])")
_TITLE_PREFIX = re.compile(r"(?:[^\s:\]|]+ ){2,}?[^\s:\]|]+(?:[:\]]| [-|]) (?=\S)")
_ERROR = re.compile(r"\w(?:Error|Exception)\b|\b(?:[Ee]rror|ERROR|code)\W{1,3}[\w-]{0,20}\d")


class TicketText(NamedTuple):
    title: str
    sentences: tuple[str, ...]
    # Code, logs and stack traces: worth matching word for word, but noise to an embedding model.
    pasted: tuple[str, ...]

    @property
    def gist(self) -> str:
        """What is embedded."""
        return " ".join((f"{self.title}.", *(self.sentences or self.pasted)))[:GIST_CHARACTERS]

    @property
    def lines(self) -> tuple[str, ...]:
        return (self.title, *self.sentences, *self.pasted)


def split_ticket(ticket: Ticket, characters: int = SEARCHED_CHARACTERS) -> TicketText:
    sentences: list[str] = []
    pasted: list[str] = []
    body = _COMMENT.sub("", ticket.body[: 4 * characters])[:characters]
    for number, block in enumerate(_FENCE.split(body)):
        fenced = number % 2 == 1
        for raw in block.splitlines():
            line = " ".join(raw.split())
            if line and not fenced:
                line = _BULLET.sub("", _MARKUP.sub("", _LINK.sub("", line)))
                line = _FORM_LABEL.sub("", line).strip()
            if not any(map(str.isalnum, line)) or _CHECKBOX.match(line):
                continue
            if fenced or _CODE_LINE.search(line):
                pasted.append(line)
            else:
                sentences.extend(_STOP_THEN_CAPITAL.split(line))
    return TicketText(" ".join(ticket.title[:GIST_CHARACTERS].split()), tuple(sentences), tuple(pasted))


def without_form(text: str) -> str:
    """Take out a form's checklist and hidden comments, which are not the customer's words."""
    return _FORM_LINE.sub("", _COMMENT.sub("", text))


def own_words(ticket: Ticket) -> str:
    """Return the title, and on a second line what the customer wrote, without the form around it."""
    title, prose, pasted = _read(ticket)
    return f"{title}\n{prose[:READ_CHARACTERS]} {pasted}".strip()


def is_read_whole(ticket: Ticket) -> bool:
    _, prose, _ = _read(ticket)
    return len(prose) <= READ_CHARACTERS and len(ticket.body) <= LONGEST_BODY


@lru_cache(maxsize=8192)
def _read(ticket: Ticket) -> tuple[str, str, str]:
    # A long log must not hide what the customer wrote below it.
    body = _FORM_HEADING.sub("", without_form(ticket.body[:LONGEST_BODY]))
    text = split_ticket(ticket.model_copy(update={"body": body}), LONGEST_BODY)
    return text.title, " ".join(text.sentences), " ".join(text.pasted)[:PASTED_CHARACTERS]


class Template:
    """The sentences and title prefixes that a form or a signature puts into unrelated tickets.

    Many reports of one fault share wording too. But theirs is an error message, or is echoed by the
    other half of the ticket: a sentence by the title, a title by the body.
    """

    def __init__(self, texts: Sequence[TicketText]) -> None:
        distinct = set(texts)
        self._enough = max(TEMPLATE_TICKETS, TEMPLATE_SHARE * len(distinct))
        self._prefixes = self._unechoed((_prefix(text.title), text.sentences) for text in distinct)
        self._sentences = self._unechoed(
            (sentence, (self._title(text),)) for text in distinct for sentence in set(text.sentences)
        )

    def remove(self, text: TicketText) -> TicketText:
        own = tuple(sentence for sentence in text.sentences if sentence not in self._sentences)
        return TicketText(self._title(text), own, text.pasted)

    def _title(self, text: TicketText) -> str:
        prefix = _prefix(text.title)
        return text.title.removeprefix(prefix) if prefix in self._prefixes else text.title

    def _unechoed(self, uses: Iterable[tuple[str, tuple[str, ...]]]) -> set[str]:
        others: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for wording, other_half in uses:
            others[wording].append(other_half)
        return {
            wording
            for wording, halves in others.items()
            if wording and len(halves) >= self._enough and not _is_a_symptom(wording, halves)
        }


def _is_a_symptom(wording: str, other_halves: list[tuple[str, ...]]) -> bool:
    own = set(search_terms(wording))
    echoes = sum(
        len(own.intersection(search_terms(" ".join(half)))) >= min(2, len(own)) for half in other_halves
    )
    return 2 * echoes > len(other_halves) or bool(_ERROR.search(wording))


def _prefix(title: str) -> str:
    """Return a lead-in of three words or more. A shorter one, like "Android:", says something."""
    match = _TITLE_PREFIX.match(title)
    return match[0] if match else ""
