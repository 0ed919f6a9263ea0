"""Pick the sentences of the evidence that a statement is about.

Every sentence is considered, however long the evidence. The choice is by shared words, rare ones first,
so it needs no model and is the same on every machine.
"""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from triage_swarm.evidence.records import Record
from triage_swarm.gate.parts import split_sentences
from triage_swarm.gate.words import stems, tidy

# Sizes in characters. Short text is read whole, and so is any changelog entry that is not long.
SHORT_TEXT = 240
LONG_ENTRY = 900
PASSAGE = 480
MOST_SENTENCES = 3
# Issue numbers, commit hashes and credits, which cost the judge time and tell it nothing.
_BOOKKEEPING = re.compile(
    r" ?\((?:(?:pull |issues? |pr )?#?\d{3,}|#\d+|[0-9a-f]{7,40}|@[\w-]+|, | and )+\)"
    r"|^[0-9a-f]{7}: | #\d+\.?$",
    re.IGNORECASE,
)
_QUALIFIES = re.compile(
    r"(?:however|but|except|unless|only|(?:this|that|it) (?:\w+ )?(?:not|only|no|reverted))\b", re.I
)


class Sentence(NamedTuple):
    text: str
    stems: frozenset[str]


class Passage(NamedTuple):
    text: str
    records: list[Record]
    # True when a good deal of the evidence was left out.
    is_excerpt: bool


def pick_passage(statement: str, records: Sequence[Record]) -> Passage:
    pool = [(record, sentence) for record in records for sentence in _sentences(record)]
    chosen = _choose(stems(statement), [sentence for _, sentence in pool], len(records))
    # The next sentence may take back what this one says.
    chosen |= {at + 1 for at in chosen if at + 1 < len(pool) and _QUALIFIES.match(pool[at + 1][1].text)}
    picked = [pool[at] for at in sorted(chosen)]
    text = " ".join(sentence.text for _, sentence in picked)
    is_excerpt = sum(len(sentence.text) for _, sentence in pool) > 1.3 * len(text) + 40
    return Passage(text, list(dict.fromkeys(record for record, _ in picked)), is_excerpt)


def _choose(wanted: frozenset[str], sentences: Sequence[Sentence], sources: int) -> set[int]:
    if sum(len(sentence.text) for sentence in sentences) <= SHORT_TEXT:
        return set(range(len(sentences)))
    shared = {at: sentence.stems & wanted for at, sentence in enumerate(sentences)}
    spread = Counter(word for found in shared.values() for word in found)
    weight = {word: math.log(1 + len(sentences) / count) for word, count in spread.items()}
    chosen: set[int] = set()
    room = PASSAGE if sources == 1 else 2 * LONG_ENTRY

    def gain(at: int) -> float:
        """The weight of the words not yet covered. Of two equal sentences, the shorter wins."""
        return math.fsum(weight[word] for word in shared[at] & wanted) / (1 + len(sentences[at].text) / 1000)

    while len(chosen) < max(MOST_SENTENCES, sources):
        fitting = [
            at for at in shared if not chosen or (at not in chosen and len(sentences[at].text) <= room)
        ]
        best = max(fitting, key=gain, default=None)
        if best is None or (chosen and not gain(best)):
            break
        chosen.add(best)
        room -= len(sentences[best].text)
        wanted = wanted - shared[best]
    return chosen


@lru_cache(maxsize=256)
def _sentences(record: Record) -> list[Sentence]:
    text = tidy(record.text).replace("`", "")
    if record.kind in {"changelog", "known_issue", "review"} and len(text) <= LONG_ENTRY:
        pieces = [" ".join(_BOOKKEEPING.sub("", text).split())]
    else:
        # A line that starts in lower case is the rest of a wrapped sentence.
        sentences = split_sentences(re.sub(r"\n *(?=[a-z])", " ", text))
        pieces = [
            piece
            for each in sentences
            for piece in ([each] if len(each) <= PASSAGE else textwrap.wrap(each, PASSAGE // 2))
        ]
    return [Sentence(piece if piece[-1:] in '.!?:"' else f"{piece}.", stems(piece)) for piece in pieces]
