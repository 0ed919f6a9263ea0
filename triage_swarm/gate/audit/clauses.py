"""The clauses of a sentence, and what it leans on. These explain a grade, and never let anything pass."""

import re

from triage_swarm.gate.sentences import split_claim
from triage_swarm.gate.words import stems, words

_VERB = r"(?:is|are|was|were|has|have|had|can|cannot|will|now|also|adds|fixes|removes|\w{2,}ed)\b"
_JOINT = re.compile(
    rf"; |, (?:and|but|while|whereas|so|which)(?: also)? (?={_VERB}|(?:\S+ ){{2}})|,? because "
    rf"| (?:and|but) (?=(?:it |they |the (?:\S+ ){{1,3}})?{_VERB} )"
)
_DRAWS_A_CONCLUSION = re.compile(
    r"(?:therefore|so(?! far)|thus|hence|consequently|as a result|because of (?:this|that)"
    r"|for (?:this|that) reason|(?:this|that|which) (?:means|shows|suggests|implies|is|was|has|bug|issue|fix)"
    r"|it|they|the (?:fix|bug|issue) (?:is|was|has|\w+ed))\b",
    re.I,
)
_PREMISE = re.compile(
    r"\bbecause (?!of\b)(.+)|^(?:since|given that) (\D[^,]+),|^(.+?), (?:so|therefore|which means) ", re.I
)


def clauses_of(text: str) -> list[str]:
    parts = [part.strip(" ,.") for clause in split_claim(text) for part in _JOINT.split(clause)]
    return parts if len(parts) > 1 and all(len(words(part)) > 1 for part in parts) else [text]


def says_something(text: str) -> bool:
    return sum(word.isalpha() for word in stems(text)) > 1


def premise_of(text: str, previous: str) -> str | None:
    """Return the claim that `text` rests on: a clause of its own, or the claim before it."""
    if previous and _DRAWS_A_CONCLUSION.match(text):
        return previous
    premise = _PREMISE.search(text)
    return next(filter(None, premise.groups())).rstrip(".") if premise else None
