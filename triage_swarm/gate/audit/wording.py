"""What a sentence's wording shows: whether it states a fact, joins several, or leans on another."""

import re

from triage_swarm.gate.audit.prose import Sentence
from triage_swarm.gate.parts import split_claim
from triage_swarm.gate.standing import asserts_fix
from triage_swarm.gate.words import stems, words

_NO_FACT = re.compile(
    r"^(?:thanks?|hi|hello|dear|(?:kind|best) regards|sorry|apologies|please|let['’]s|let (?:me|us)"
    r"|feel free|consider|hopefully|(?:great|good|nice) (?:work|job|morning)|here (?:is|are)"
    r"|(?:nothing|no (?:\w+ )?(?:explanation|cause|evidence)) (?:was )?(?:found|arrived))\b"
    r"|\b(?:I|we) (?:\w+ly )?(?:hope|love|like|recommend|suggest|should|ought|apologi[sz]e|appreciate)\b"
    r"|\bin (?:my|our) (?:opinion|view)\b",
    re.I,
)
_VERB = r"(?:is|are|was|were|has|have|had|can|cannot|will|now|also|adds|fixes|removes|\w{2,}ed)\b"
_JOINT = re.compile(
    rf"; |, (?:and|but|while|whereas|so|which)(?: also)? (?={_VERB}|(?:\S+ ){{2}})|,? because "
    rf"| (?:and|but) (?=(?:it |they |the (?:\S+ ){{1,3}})?{_VERB} )"
)
_CONCLUDES = re.compile(
    r"(?:therefore|so(?! far)|thus|hence|consequently|as a result|because of (?:this|that)"
    r"|for (?:this|that) reason|(?:this|that|which) (?:means|shows|suggests|implies|is why)(?: that)?)\b,? ",
    re.I,
)
_POINTS_BACK = re.compile(
    r"(?:it|they|(?:this|that)(?= (?:is|was|has|bug|issue|fix)\b)"
    r"|the (?:fix|bug|issue) (?=is|was|has|\w+ed))\b",
    re.I,
)
_PREMISE = re.compile(
    r"\bbecause (?!of\b)(.+)|^(?:since|given that) (\D[^,]+),|^(.+?), (?:so|therefore|which means) ", re.I
)


def is_factual(sentence: Sentence) -> bool:
    """When in doubt a sentence is a claim, since one that is set aside is never checked."""
    text = sentence.text
    if text.endswith("?"):
        return False
    if sentence.is_heading:
        return bool(sentence.citations) or (asserts_fix(text) and len(words(text)) > 3)
    if sentence.citations or (len(words(text)) > 2 and (asserts_fix(text) or re.search(r"\d", text))):
        return True
    if _NO_FACT.search(text):
        return any(not _NO_FACT.search(part) for part in parts_of(text)[1:])
    return says_something(text) and not text.endswith(":")


def says_something(text: str) -> bool:
    return sum(word.isalpha() for word in stems(text)) > 1


def parts_of(text: str) -> list[str]:
    """Split finer than the gate does. These parts only explain a failure, so a bad cut passes nothing."""
    parts = [part.strip(" ,.") for clause in split_claim(text) for part in _JOINT.split(clause)]
    return parts if len(parts) > 1 and all(len(words(part)) > 1 for part in parts) else [text]


def premise_of(text: str, previous: str) -> str | None:
    """Return the claim that `text` rests on: a clause of its own, or the claim before it."""
    if previous and (_CONCLUDES.match(text) or _POINTS_BACK.match(text)):
        return previous
    premise = _PREMISE.search(text)
    return next(filter(None, premise.groups())).rstrip(".") if premise else None


def standing_alone(text: str, previous: str) -> str:
    """Return what there is to check: without "Therefore", and with what "It was fixed in 2.3" is about."""
    if conclusion := _CONCLUDES.match(text):
        text = text[conclusion.end() :]
    joined = f"{previous} {text}"
    return joined if previous and _POINTS_BACK.match(text) and len(split_claim(joined)) == 1 else text
