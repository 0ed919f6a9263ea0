"""The third question: does the evidence support what is left of a part? A judge scores it; this sets the bar.

The bar is in log-odds, so 0 is a score of 0.5. The weights were chosen on the tuning half of the labelled
claims (docs/gate-accuracy.md).
"""

import math
import re

from triage_swarm.gate.binding import Question
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.words import foreign_language, stems, words

BASE = -0.45
# Times the share of the statement's words that the evidence never uses.
NEW_WORDS = 1.0
# For each name that the evidence never uses, up to two.
NEW_NAME = 0.5
# "Always", "never" or "every", where the evidence has nothing of the kind.
SWEEPING = 0.5
# A judge that reads a few sentences of a long text misses what the rest makes plain, such as who "she" is.
EXCERPT = -0.6

_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w+")
_SWEEPING = {"all", "always", "any", "every", "everything", "never", "regardless", "whatever"}
# Stems that begin alike count as one word: "configur" and "config".
_PREFIX = 5


def score_needed(question: Question) -> float:
    known = _roots(f"{question.heading} {question.context}")
    used = _roots(question.statement) - _roots("release")
    new = used - known
    new_names = new & _roots(" ".join(_NAME.findall(question.statement)))
    sweeping = _SWEEPING & set(words(question.statement)) and not _SWEEPING & set(
        words(question.passage.text)
    )
    bar = (
        BASE
        + NEW_WORDS * len(new) / max(len(used), 1)
        + NEW_NAME * min(len(new_names), 2)
        + SWEEPING * bool(sweeping)
        + EXCERPT * question.passage.is_excerpt
    )
    return 1 / (1 + math.exp(-bar))


def check_language(question: Question) -> None:
    """An English model scores other languages too, but the scores mean nothing."""
    if language := foreign_language(question.part) or foreign_language(question.passage.text):
        raise Blocked("entails", f"the gate reads English, and this looks like {language}")


def _roots(text: str) -> set[str]:
    return {stem[:_PREFIX] for stem in stems(text)}
