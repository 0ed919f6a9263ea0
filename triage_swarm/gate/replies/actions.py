"""Decide whether a tool call with side effects rests on evidence."""

import re
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from typing import Any

from triage_swarm.gate.claims import AnswerVerdict, CheckedStatement, Finding, Verdict
from triage_swarm.gate.replies.conversation import Conversation
from triage_swarm.gate.replies.fields import fields_of, is_prose, labelled

# A number that stands alone: not part of an id, a date or a version.
_NUMBER = re.compile(r"(?<![\w.-])-?\d+(?:,\d{3})*(?:\.\d+)?(?!\w|[.-]\d)")


def check_call(
    arguments: Mapping[str, Any],
    schema: Mapping[str, Any],
    conversation: Conversation,
    ignore: Collection[str],
) -> AnswerVerdict:
    """Prose is checked as a reply is. Any other value must come from the user or from the evidence."""
    choices = list(_choices(schema))
    fields = [
        (name, value)
        for name, value in fields_of(arguments, ignore)
        if not (isinstance(value, bool) or (name, value) in choices)
    ]
    stated = [(name, value) for name, value in fields if name == "reason" or is_prose(value)]
    values = [field for field in fields if field not in stated]
    # The first id says what the call is about. What is true of another order does not justify it.
    subject = next((str(value) for name, value in values if _is_an_id(name, value)), "")
    verdicts = {
        labelled(name, value): _check_prose(str(value), subject, conversation) for name, value in stated
    }
    verdicts |= {
        labelled(name, value): _check_value(name, value, subject, conversation) for name, value in values
    }
    return AnswerVerdict.of(
        [CheckedStatement(text=text, span=(0, 0), verdict=verdict) for text, verdict in verdicts.items()]
    )


def _check_prose(text: str, subject: str, conversation: Conversation) -> Verdict:
    verdict = conversation.check(text)
    # On its own, a reason such as "lost" reads as no statement at all.
    facts = [each.text for each in verdict.statements if each.is_factual or not is_prose(text)]
    if verdict.passed and facts and subject not in text and _is_in(conversation.evidence_text, subject):
        return conversation.check(f"{subject}: {facts[0].rstrip('.')}.")
    return verdict


def _check_value(name: str, value: Any, subject: str, conversation: Conversation) -> Verdict:
    if _is_in(conversation.user_words, value):
        return Verdict(passed=True, reason=f"the user gave {labelled(name, value)}")
    is_found = _is_in(conversation.evidence_text, value)
    # An amount that is in the evidence may be another order's, and one that is not may be a sum.
    if _as_number(value) is not None and not _is_an_id(name, value) and (subject or not is_found):
        amount = f"{name.replace('_', ' ')} for {subject}" if subject else name.replace("_", " ")
        verdict = conversation.check(f"The {amount} is {_as_number(value):f}.")
        if any(statement.is_factual for statement in verdict.statements) or not verdict.passed:
            return verdict
    if is_found:
        return Verdict(passed=True, reason=f"the evidence has {labelled(name, value)}")
    reason = f"neither the user nor the evidence gives {labelled(name, value)}"
    finding = Finding(question="binds", passed=False, reason=reason, problem="no_evidence")
    return Verdict(passed=False, reason=reason, findings=(finding,))


def _is_an_id(name: str, value: Any) -> bool:
    if _as_number(value) is not None:
        return name == "id" or name.endswith(("_id", "Id"))
    return any(map(str.isdigit, str(value)))


def _as_number(value: Any) -> Decimal | None:
    text = format(value, "f") if isinstance(value, float) else str(value)
    return Decimal(text.replace(",", "")).normalize() if _NUMBER.fullmatch(text) else None


def _is_in(text: str, value: Any) -> bool:
    if (number := _as_number(value)) is not None:
        return any(_as_number(found) == number for found in _NUMBER.findall(text))
    whole = rf"(?<!\w)(?<!\w[-.@]){re.escape(str(value).strip())}(?![-.@]?\w)"
    return bool(re.search(whole, text, re.IGNORECASE))


def _choices(schema: Any, name: str = "") -> Iterator[tuple[str, Any]]:
    """A default, or a pick from a fixed list, is part of the decision and claims nothing."""
    if isinstance(schema, list):
        for each in schema:
            yield from _choices(each, name)
    elif isinstance(schema, Mapping):
        fixed = [*schema.get("enum", []), *(schema[key] for key in ("const", "default") if key in schema)]
        yield from ((name, value) for value in fixed)
        for field, inner in schema.get("properties", {}).items():
            yield from _choices(inner, field)
        for key in ("items", "anyOf", "oneOf", "allOf"):
            yield from _choices(schema.get(key), name)
