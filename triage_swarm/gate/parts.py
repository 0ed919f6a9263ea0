"""Split a claim into parts that must each hold, so that a false one cannot hide among true ones."""

import re

from triage_swarm.gate.words import stems, tidy

_SENTENCE_END = re.compile(r"""(?<=[.!?])["')]?\s+(?=["'`(\[*-]*[A-Z0-9`])|(?<=[a-z]{2}[.!?])\s+|\n\s*""")
_ABBREVIATION = re.compile(
    r"(?:\b(?:[A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Inc|Ltd|Co|Corp|No|Gen|Sen|Rev|Lt|Col|Sgt|vs|etc|approx|e\.g|i\.e"
    r"|[ap]\.m|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec))\.$"
)
_CLAUSE_BREAK = re.compile(r"; |,? (?:and|but) (?=(?:it|they) (?:also )?\w+ )")
_REFERS_BACK = re.compile(
    r"\b(?:it|this|that|these|those|they|the (?:bug|issue|problem|fix))\b", re.IGNORECASE
)
_EMPTY_ALONE = stems(
    "bug issue problem fix resolved sorts corrects addressed release version shipped added already"
)


def split_sentences(text: str) -> list[str]:
    sentences: list[str] = []
    start = 0
    for end in _SENTENCE_END.finditer(text):
        if "\n" in end[0] or not _ABBREVIATION.search(text, max(start, end.start() - 8), end.start()):
            sentences.append(text[start : end.end()].strip())
            start = end.end()
    return [sentence for sentence in [*sentences, text[start:].strip()] if sentence]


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
    return len(own_words) < (2 if _REFERS_BACK.search(clause) else 1)
