"""Split a claim into parts that must each hold, so that a false one cannot hide among true ones."""

import re
from collections.abc import Iterator
from itertools import pairwise

from triage_swarm.gate.words import stems, tidy

# Closing quotes, emphasis and markers such as [1] stay with their sentence.
_SENTENCE_END = re.compile(
    r"""(?<=[.!?])["”')*]{0,3}(?: ?\[\d{1,3}\])*\s+(?=["“'`(*$£€-]*[A-Z0-9`]|\[\D)"""
    r"|(?<=[a-z]{2}[.!?])\s+(?!\[\d)|\n\s*"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Ltd|Co|Corp|No|Gen|Sen|Rev|Lt|Col|Sgt|vs|etc|approx|e\.g|i\.e"
    r"|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec))\.$"
)
_CLAUSE_BREAK = re.compile(r"; |,? (?:and|but) (?=(?:it|they) (?:also )?\w+ )")
_POINTS_TO_A_FAULT = re.compile(
    r"\b(?:it|this|that|these|those|they|the (?:bug|issue|problem|fix))\b", re.IGNORECASE
)
_EMPTY_ALONE = stems(
    "bug issue problem fix resolved sorts corrects addressed release version shipped added already"
)


def split_sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    ends = [
        end.end()
        for end in _SENTENCE_END.finditer(text)
        if "\n" in end[0] or not _ABBREVIATION.search(text, max(0, end.start() - 8), end.start())
    ]
    for start, end in pairwise([0, *ends, len(text)]):
        if sentence := text[start:end].strip():
            first = text.index(sentence, start)
            yield first, first + len(sentence)


def split_claim(text: str) -> list[str]:
    """Return the claim's sentences and independent clauses.

    One that means nothing alone, such as "It was fixed in 2.3", stays with the one before it.
    """
    parts: list[str] = []
    for sentence in split_sentences(" ".join(tidy(text).split())):
        for clause in _CLAUSE_BREAK.split(sentence):
            if parts and (_means_nothing_alone(clause) or parts[-1].endswith("?")):
                parts[-1] += f" {clause}" if parts[-1].endswith((".", "!", "?")) else f"; {clause}"
            else:
                parts.append(clause)
    return parts


def _means_nothing_alone(clause: str) -> bool:
    own_words = [word for word in stems(clause) - _EMPTY_ALONE if word.isalpha()]
    return len(own_words) < (2 if _POINTS_TO_A_FAULT.search(clause) else 1)
