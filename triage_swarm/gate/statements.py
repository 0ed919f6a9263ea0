"""The unit that the gate checks: one sentence, with what a reader needs in order to understand it."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from triage_swarm.gate.facts.values import ticks_in_words
from triage_swarm.gate.sentences import sentence_spans, split_claim
from triage_swarm.gate.spelling import plain_text
from triage_swarm.gate.words import words

CONTEXT_CHARACTERS = 140
STATEMENTS_RECALLED = 6
_REFERS_BACK = re.compile(
    r"\b(?:it|its|they|them|their|this|that|these|those|he|him|his|she|her|both)\b", re.I
)
_LINE = re.compile(
    r"^(?P<indent>[ \t>]*)(?P<mark>#{1,6} +|[-*+•] +|\(?\d{1,3}[.)](?: +|$))?(?P<text>.*)", re.M
)
_TABLE_RULE = re.compile(r"[-:| ]+")
_RULE_AND_ROW = re.compile(r"\n[-: ]*\|[-:| ]*\r?\n[^\n|]*\|[^\n]*\w")
# [1], [1, 3], [1-3] or [Source 2], but not the [3] of "items[3] is empty".
_MARKER = re.compile(
    r"(?: |(?<!\w)|(?=\[[^\]]*\](?:[.,;\[]|$)))"
    r"\[\^?(?:source |doc |passage )?(\d{1,3}(?:(?:, ?|[-–])\d{1,3})*)\](?!\()",
    re.I,
)
# These numbers count the reply's own steps and sources, and are not figures from the evidence.
_OWN_NUMBER = re.compile(
    r"(\b(?:passage|source)|^\W*step)s? \d{1,2}(?:(?:, ?| ?& ?|,? and )\d{1,2})*\b", re.I
)
_ADDRESS = re.compile(r"https?://[^\s<>()\[\]`*]*[^\s<>()\[\]`*.,;:!?/\"']")
AUTHOR_AND_YEAR = r"[A-Z][\w'-]+(?: et al\.,?| (?:&|and) [A-Z][\w'-]+,?|,) (?:19|20)\d\d[a-z]?"
_AUTHOR_IN_BRACKETS = re.compile(rf" \({AUTHOR_AND_YEAR}\)")


class Statement(NamedTuple):
    text: str
    # The heading or line that leads it, and the sentence that its pronouns point to. Neither is checked here.
    context: str = ""
    # What came before it, nearest first, ending with the user's question.
    earlier: tuple[str, ...] = ()
    # The numbers in its markers, such as [1].
    markers: tuple[int, ...] = ()
    span: tuple[int, int] = (0, 0)
    # For an item of a list, the line that leads the list.
    lead: str = ""
    # The addresses of its links, which `text` leaves out.
    addresses: tuple[str, ...] = ()

    @property
    def as_said(self) -> str:
        """An item says something through its lead-in: "Not covered:", then "Lost items"."""
        return f"{self.lead} {self.text}".strip()


def statement_of(
    written: str, lead: str, earlier: tuple[str, ...], span: tuple[int, int] = (0, 0)
) -> Statement:
    markers = [int(number) for found in _MARKER.findall(written) for number in re.findall(r"\d+", found)]
    text = _OWN_NUMBER.sub(r"\1", _AUTHOR_IN_BRACKETS.sub("", _MARKER.sub("", written)))
    text = " ".join(plain_text(text).split())
    is_a_short_answer = len(earlier) == 1 and not lead and len(words(text)) <= 3
    previous = earlier[0] if earlier and (refers_back(text) or is_a_short_answer) else ""
    # A lead-in has its point at the end ("... are not covered:"), and a sentence its subject at the start.
    context = [lead[-CONTEXT_CHARACTERS:], "" if previous == lead else previous[:CONTEXT_CHARACTERS]]
    addresses = tuple(_ADDRESS.findall(written))
    return Statement(
        text, " ".join(filter(None, context)), earlier, tuple(markers), span, addresses=addresses
    )


def refers_back(text: str) -> bool:
    return bool(_REFERS_BACK.search(text))


def history(statements: Sequence[Statement], question: str = "") -> tuple[str, ...]:
    recent = [statement.text for statement in reversed(statements[-STATEMENTS_RECALLED:])]
    return (*recent, question) if question else tuple(recent)


def statements_of_claim(claim: str) -> list[Statement]:
    statements: list[Statement] = []
    for part in split_claim(claim):
        statements.append(statement_of(part, "", history(statements)))
    if statements:
        # Splitting has dropped the links, so they are all checked with the first part.
        statements[0] = statements[0]._replace(addresses=tuple(_ADDRESS.findall(claim)))
    return statements


def statements_of_reply(reply: str, question: str = "") -> list[Statement]:
    """Find every sentence of a reply in Markdown or plain text: in headings, bullets and tables too."""
    if question and (verdict := re.fullmatch(r"\W*(yes|no)\W*", reply, re.I)):
        return [Statement(f"The answer to '{question}' is {verdict[1].lower()}.", span=(0, len(reply)))]
    if re.fullmatch(r"\s*\d+\.\s*", reply):  # A bare "30." is an answer, not an empty list.
        return [statement_of(reply, "", history([], question), (0, len(reply)))]
    statements: list[Statement] = []
    heading = lead_in = label = ""
    for line in _lines(reply):
        # A label in bold divides a list, and its lead-in goes on.
        is_a_label = line.is_heading and line.text.startswith("**")
        if not (line.is_item or is_a_label):
            lead_in = label = ""
        spans = [(0, len(line.text))] if line.is_whole else list(sentence_spans(line.text))
        for start, end in spans:
            span = (line.start, line.end) if line.is_whole else (line.start + start, line.start + end)
            lead = "" if line.is_heading else (line.parent or f"{lead_in} {label}".strip() or heading)
            earlier = history(statements, question)
            statement = statement_of(line.text[start:end], plain_text(lead), earlier, span)
            if words(statement.text):
                statements.append(
                    statement._replace(lead=plain_text(lead) if line.is_item and not start else "")
                )
        if line.is_heading:
            heading, label = line.text, line.text if lead_in else ""
        elif not line.is_item and statements and statements[-1].text.endswith(":"):
            lead_in = statements[-1].text
    return statements


class _Line(NamedTuple):
    text: str
    start: int
    end: int
    is_heading: bool = False
    is_item: bool = False
    # A table's row or a block of code, which is not cut into sentences.
    is_whole: bool = False
    # The item that this one is nested under.
    parent: str = ""


def _lines(reply: str) -> Iterator[_Line]:
    """A Markdown parser would lose the offsets that a verdict must give."""
    # A line that starts in lower case is the rest of a wrapped sentence.
    reply = re.sub(
        r"(?<=[\w,])\r?\n(?= *[a-z]+\b[^:|\n]{0,20}(?:[ ,.]|$))", lambda gap: " " * len(gap[0]), reply
    )
    columns: list[str] = []
    items: list[tuple[int, str]] = []
    for found in _LINE.finditer(reply):
        text, mark = found["text"].rstrip(), found["mark"] or ""
        line = _Line(text, found.start("text"), found.start("text") + len(text))
        cells = [cell.strip() for cell in text.strip("|").split("|")]
        if not text or re.fullmatch(r"`{3,}\w*", text) or _TABLE_RULE.fullmatch(text):
            columns = columns if "|" in text else []
        elif len(cells) > 1 and columns:
            said = "; ".join(
                f"{name}: {cell}".lstrip(": ") for name, cell in zip_longest(columns, cells, fillvalue="")
            )
            yield line._replace(text=ticks_in_words(said), is_item=True, is_whole=True)
        elif len(cells) > 1 and _RULE_AND_ROW.match(reply, found.end()):
            columns = cells
        elif mark.startswith("#") or (not mark and re.fullmatch(r"\*\*[^*]{1,80}\*\*:?", text)):
            items = []
            yield line._replace(is_heading=True)
        else:
            indent = len(found["indent"])
            # Bullets under a numbered item are often not indented.
            depth = 2 * indent + (0 if mark[:1].isdigit() else 1)
            items = [item for item in items if item[0] < depth and (mark or indent)]
            yield line._replace(is_item=bool(mark or indent), parent=items[-1][1] if items else "")
            if mark:
                items.append((depth, text))
