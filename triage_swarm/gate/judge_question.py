"""Word the judge's question. The tuned model learnt these exact phrases: change one, and tune it again."""

from collections.abc import Sequence

from triage_swarm.evidence.records import Record
from triage_swarm.evidence.scope import platforms_in
from triage_swarm.gate.releases import THIS_RELEASE
from triage_swarm.gate.words import stems

QUESTION_CHARACTERS = 240
_STATES = {"prerelease": "Only in a pre-release", "withdrawn": "Withdrawn, no longer in effect"}


def pair_for_judge(
    sections: Sequence[tuple[Record, str]], notes: Sequence[str], statement: str, context: str
) -> tuple[str, str]:
    """Return the evidence and the statement. `notes` are what code worked out, such as a sum."""
    evidence = " ".join([*(_introduced(record, text) for record, text in sections), *notes])
    statement = statement[:1].upper() + statement[1:]
    if context:
        statement = f"({context}) {statement}"
    return evidence.replace("`", ""), statement.replace("`", "")


def users_words(question: str, statement: str, passage: str) -> list[str]:
    """Quote the user, where the statement draws on something that only they said."""
    question = question[:QUESTION_CHARACTERS]
    only_theirs = stems(question) - stems(passage)
    return [f'The user says: "{question}"'] if stems(statement) & only_theirs else []


def _introduced(record: Record, text: str) -> str:
    """Tell the judge what a reader knows from where the record stands."""
    # One plain word, such as "Kiln", is the whole product. "Kiln CLI" or "Android" is only a part of it.
    is_limited = platforms_in(record.applies_to) or not record.applies_to.isalpha()
    only = f" ({record.applies_to} only)" if record.applies_to and is_limited else ""
    release = f"version {record.release}" if record.release else THIS_RELEASE
    if record.kind == "ticket":
        return f"A customer writes: {text}"
    if record.kind == "known_issue":
        return f"Known issue in {release}{only}, not fixed yet: {text}"
    if record.kind != "changelog":
        return text
    section = f"{record.section}: " if record.section not in record.text else ""
    state = "Released" if record.shipped else _STATES.get(record.held_back, "Not released yet")
    return f"{state}, changes in {release}{only}: {section}{text}"
