"""What the ticket judge is asked. It was tuned on these wordings (training/tickets.py), so they are fixed."""

import re
from enum import Enum

Question = tuple[str, str]

_WRITES = "A customer writes: "
_SAME_FAULT = "The customer reports the fault that this fixes: "
_ANSWERED_BY = "The customer asks what this explains: "
_WORDS_OF_FIXING = re.compile(
    r"^(?:\W*(?:[A-Z][A-Z0-9]+-\d+|#\d+)\W*)?(?:\W*(?i:(?:bug)?fix(?:e[sd])?|resolve[sd]?|correct(?:s|ed))\b\W*)?"
)


class TicketFact(Enum):
    BUG = "The customer reports that something does not work."
    UP_TO_DATE = "The customer has updated to the latest version, or says that a fixed problem is back."
    SECOND_PROBLEM = "The customer also raises a second, unrelated problem."
    WRONG_CHARGE = "The customer disputes a charge or wants a refund."
    OUTAGE = "The whole service is down."
    DATA_LOSS = "The customer's data has been lost or corrupted."
    SECURITY = "This is a break-in, a leak of private data or a security vulnerability."


def states(ticket: str, fact: TicketFact) -> Question:
    return _written(ticket), fact.value


def same_fault(ticket: str, entry: str) -> Question:
    fault = _WORDS_OF_FIXING.sub("", entry).strip()
    return _written(ticket), _SAME_FAULT + fault


def answered_by(ticket: str, page: str) -> Question:
    return _written(ticket), _ANSWERED_BY + page


def compared_texts(question: Question) -> tuple[str, str] | None:
    """Return the ticket and the record that a question compares, or None if it asks about a fact."""
    written, said = question
    for lead_in in (_SAME_FAULT, _ANSWERED_BY):
        if said.startswith(lead_in):
            return written.removeprefix(_WRITES), said.removeprefix(lead_in)
    return None


def _written(ticket: str) -> str:
    """`ticket` is a title, and on the next lines a body."""
    return _WRITES + " ".join(ticket.strip().replace("\n", ". ", 1).split())
