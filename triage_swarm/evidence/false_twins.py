"""Spot two tickets that read alike and still report different things."""

import re

from triage_swarm.evidence.lexical import search_terms
from triage_swarm.evidence.ticket_text import TicketText

FEWEST_WORDS = 3
LINES_READ = 40
LINE_CHARACTERS = 400

# An exception's class, a constant such as ERR_TIMED_OUT or ENOSPC, a code such as 0x8007 or E4012.
_ERROR_NAME = re.compile(
    r"\b(?:\w+(?:Error|Exception)|ERR_[A-Z_]+|E(?:NO|CONN|ACC|PERM|TIME|ADDR|EXIST|PIPE|BUSY)[A-Z]*"
    r"|SIG(?:SEGV|ABRT|BUS|ILL|KILL)|0x[\da-fA-F]{4,8}|E-?\d{2,6})\b"
)
_ERROR_NUMBER = re.compile(r"\b(?:error|err|code|status|http)\W{1,3}([a-z]{0,6}[-_]?\d+)\b", re.IGNORECASE)
# What follows these words, to the end of its sentence, is a cause or the words of an error.
_CAUSE = re.compile(
    r"(?:\b(?:because|due to|caused by|says?|said|saying|reads|shows|reports|complains|tells me"
    r"|(?:fails?|failed|stops?|crash(?:es|ed)?|exits?) with|(?:cause|reason|error|message) (?:is|was))\b"
    r"|(?:error|exception|message|cause|reason|log) ?(?::| [\"'“‘]))(.+)",
    re.IGNORECASE,
)
_ANY_ERROR = frozenset(search_terms("error message exception failed failure not no"))


def are_false_twins(new: TicketText, old: TicketText) -> bool:
    says_little = min(len(set(search_terms(text.gist))) for text in (new, old)) < FEWEST_WORDS
    return says_little or _are_siblings(new, old) or _differ_in_cause(new, old)


def _are_siblings(new: TicketText, old: TicketText) -> bool:
    """Titles cut from one pattern: "Update to 4.1" and "Update to 4.2", or one for iOS and for Android."""
    ours, theirs = (
        {" ".join(search_terms(word)) for word in t.title.lower().split()} - {""} for t in (new, old)
    )
    swapped = ours - theirs, theirs - ours
    one_word = bool(ours & theirs) and all(len(side) == 1 for side in swapped)
    return one_word or all(any(map(str.isdigit, "".join(side))) for side in swapped)


def _differ_in_cause(new: TicketText, old: TicketText) -> bool:
    """A ticket that states no cause and no error differs from none."""
    ours, theirs = _error_codes(new), _error_codes(old)
    if ours and theirs and ours.isdisjoint(theirs):
        return True
    symptom = _ANY_ERROR | (set(search_terms(new.title)) & set(search_terms(old.title)))
    ours, theirs = _cause_words(new) - symptom, _cause_words(old) - symptom
    return min(len(ours - theirs), len(theirs - ours)) > len(ours & theirs)


def _error_codes(text: TicketText) -> set[str]:
    patterns = _ERROR_NAME, _ERROR_NUMBER
    return {code.casefold() for line in _lines(text) for each in patterns for code in each.findall(line)}


def _cause_words(text: TicketText) -> set[str]:
    found = set()
    for line in _lines(text):
        # In "fails with the error: disk full", the cause follows the last of two leads.
        cause = ""
        while stated := _CAUSE.search(cause or line):
            cause = stated[1]
        found.update(search_terms(cause))
    return found


def _lines(text: TicketText) -> list[str]:
    return [line[:LINE_CHARACTERS] for line in text.lines[:LINES_READ]]
