"""Draft replies to customers. They quote their record, so they cost no model call and add no fact."""

from triage_swarm.evidence.changes import is_listed_as_fix, what_it_says
from triage_swarm.evidence.records import Record

OPENING = "Thank you for writing to us."


def fix_reply(entry: Record) -> str:
    change = " ".join(what_it_says(entry).split()).rstrip(".")
    if is_listed_as_fix(entry):
        change = f"Fixed: {change}"
    if not entry.release:
        return f"{OPENING}\n\n{change}.\n\nCould you update, and tell us if it still happens?"
    return (
        f"{OPENING}\n\nIn release {entry.release}: {change}.\n\n"
        f"Could you install {entry.release} or a later release, and tell us if it still happens?"
    )


def answer_reply(page: Record) -> str:
    return f"{OPENING}\n\n{page.text}\n\nDoes that answer your question?"
