"""What trackers call each field of a ticket. Supporting another tracker means adding names here."""

import re
from collections.abc import Iterable, Mapping

from triage_swarm.errors import UserError

# Best name first. Letter case, spaces and punctuation do not count; a dot leads into a JSON object.
# No name here may be one under which a tracker exports comments or private notes.
COLUMNS = {
    "id": "issue key, key, identifier, number, iid, ticket number, ticket no, case number, issue number, "
    "ticket id, bug id, case id, conversation id, id, issue id, ticket, ref, reference",
    "title": "title, subject, summary, ticket subject, ticket title, issue title, short desc, headline, "
    "source.subject",
    "body": "description text, description, body, ticket description, issue description, ticket body, "
    "first public comment, source.body, message, text, details, content",
    "created": "created, created at, created time, creation time, created date, created on, date created, "
    "creation date, opened, opened at, open date, date opened, submitted, submitted at, reported, "
    "received, date, timestamp",
    "versions": "affects version/s, affects versions, affects version, affected version, "
    "affected versions, versions, version, app version, product version",
    "environment": "environment, platform, op sys, os",
    "queues": "queue, queues, component/s, components, component, team, team name, group, group name, "
    "assignment group, department, group id, team assignee id",
    "priority": "priority label, priority, ticket priority, severity, urgency",
    "status": "status, state, ticket status",
    "resolution": "resolution, state reason",
    "resolved": "resolved, resolution date, resolved at, resolved time, resolved date, solved at, "
    "stats.resolved at, closed at, closed time, completed, completed at, cf last resolved",
    "fix_versions": "fix version/s, fix versions, fix version, fixed in, target milestone, milestone",
    "unreleased_versions": "unreleased versions",
    "duplicate_of": "duplicate of, outward issue link (duplicate), duplicates, dupe of, problem id",
    "kind": "issue type, ticket type, type",
    "labels": "labels, tags, keywords, label",
}

# Numbers mean different things to each vendor: 1 is Freshdesk's lowest priority and Linear's highest.
# So they become words only when a column that is particular to the vendor is there too.
NUMBERED = {
    "description text, due by, fr due by, due by time, responder id, fr escalated, created time": {
        "priority": {"1": "Low", "2": "Medium", "3": "High", "4": "Urgent"},
        "status": {"2": "Open", "3": "Pending", "4": "Resolved", "5": "Closed"},
    },
    "identifier, cycle number, cycle name, triaged, triaged at, canceled, canceled at, estimate": {
        "priority": {"0": "No priority", "1": "Urgent", "2": "High", "3": "Medium", "4": "Low"},
    },
}


def plain(name: str) -> str:
    """Reduce a column's name to what counts in it."""
    name = re.sub(r"(?i)^\s*custom field \((.*)\)\s*$|\s\[\w+\]$", r"\1", name[:200])
    return re.sub(r"[\W_]", "", name.casefold()) or name.strip()


_NAMES = {field: [plain(name) for name in names.split(", ")] for field, names in COLUMNS.items()}


def find_columns(names: Iterable[str], overrides: Mapping[str, str]) -> dict[str, list[str]]:
    """Return, for each field that has any, the columns that could hold it, best first."""
    present: dict[str, list[str]] = {}
    for name in names:
        present.setdefault(plain(name), []).append(name)
    chosen = {field: present.pop(plain(name), []) for field, name in overrides.items()}
    for field, name in overrides.items():
        # One column may serve two fields, as the only text may be both title and body.
        chosen[field] = next(chosen[f] for f, n in overrides.items() if plain(n) == plain(name))
    found = {
        field: chosen.get(field, [column for name in known for column in present.get(name, [])])
        for field, known in _NAMES.items()
    }
    return {field: columns for field, columns in found.items() if columns}


def check_fields(overrides: Mapping[str, str]) -> None:
    if unknown := [field for field in overrides if field not in COLUMNS]:
        raise UserError(f"a ticket has no field {unknown[0]!r}; the fields are {', '.join(COLUMNS)}")


def words_for_numbers(names: Iterable[str]) -> dict[str, dict[str, str]]:
    present = {plain(name) for name in names}
    vendors = [words for signs, words in NUMBERED.items() if present & set(map(plain, signs.split(", ")))]
    return vendors[0] if len(vendors) == 1 else {}
