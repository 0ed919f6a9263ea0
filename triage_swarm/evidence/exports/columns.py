"""What trackers call each field of a ticket. Supporting another tracker means adding names here."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache

from triage_swarm.errors import UserError
from triage_swarm.evidence.exports.languages import JIRA_COLUMNS

PUBLIC_COMMENT = "first public comment"

# Best name first. Letter case, spaces and punctuation do not count; a dot leads into a JSON object.
# No name here may be one under which a tracker exports comments or private notes.
COLUMNS = {
    "id": "issue key, work item key, key, identifier, number, iid, ticket number, ticket no, case number, "
    "issue number, ticket id, bug id, case id, conversation id, id, issue id, record id, ticket, ref, "
    "reference, #",
    "title": "title, subject, summary, ticket subject, ticket title, ticket name, issue title, case subject, "
    "short description, short desc, short short desc, headline, source.subject",
    "body": "description text, description, body, ticket description, issue description, case description, "
    f"ticket body, {PUBLIC_COMMENT}, source.body, message, text, details, content",
    "created": "created, created at, created time, creation time, date/time opened, created date, "
    "create date, created on, date created, creation date, creation ts, opened, opened_at.value, opened at, "
    "opened date, open date, date opened, sys created on, submitted, submitted at, reported, received, date, "
    "timestamp",
    "versions": "affects version/s, affects versions, affects version, affected version, "
    "affected versions, versions, version, app version, product version",
    "environment": "environment, platform, op sys, os, rep platform, hardware",
    "queues": "queue, queues, component/s, components, component, team, team name, group, group name, "
    "assignment group, department, hubspot team, group id, team assignee id",
    "priority": "priority label, priority, ticket priority, case priority, hs ticket priority, severity, "
    "bug severity, urgency",
    "status": "status, state, ticket status, case status, bug status, incident state, hs pipeline stage",
    "resolution": "resolution, state reason, resolution code, close code, hs resolution",
    "resolved": "resolved, resolution date, resolved_at.value, resolved at, resolved time, resolved date, "
    "solved at, stats.resolved at, closed at, closed time, date/time closed, closed date, close date, "
    "closed on, completed, completed at, cf last resolved, closed",
    "fix_versions": "fix version/s, fix versions, fix version, fixed in, target milestone, milestone",
    "unreleased_versions": "unreleased versions",
    "duplicate_of": "duplicate of, outward issue link (duplicate), duplicates, dupe of, problem id",
    "kind": "issue type, work type, work item type, ticket type, type",
    "labels": "labels, tags, keywords, label",
}
# Beside Jira's key or Salesforce's number, a column named Title is a person's job.
_TITLE_BESIDE = {"issue key": "summary", "case number": "subject"}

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
    "caller id, incident state": {
        "priority": {"1": "Critical", "2": "High", "3": "Moderate", "4": "Low", "5": "Planning"},
        "state": {
            "1": "New",
            "2": "In Progress",
            "3": "On Hold",
            "6": "Resolved",
            "7": "Closed",
            "8": "Canceled",
        },
    },
    "hs pipeline stage": {
        "hs pipeline stage": {"1": "New", "2": "Waiting on contact", "3": "Waiting on us", "4": "Closed"},
    },
}
_CUSTOM = re.compile(r"^\s*custom field \((.*)\)\s*$|\s\[\w+\]$", re.IGNORECASE)
_ZONE = re.compile(r"\((?:UTC|GMT)[\d:+-]*\)\s*$")


def plain(name: str) -> str:
    """Reduce a column's name to what counts in it."""
    name = _ZONE.sub("", _CUSTOM.sub(r"\1", unicodedata.normalize("NFKC", name[:200])))
    return re.sub(r"[\W_]", "", name.casefold()) or name.strip()


@cache
def _known_names(field: str) -> list[str]:
    names = f"{COLUMNS[field]}, {JIRA_COLUMNS.get(field, '')}".split(", ")
    return list(dict.fromkeys(plain(name) for name in names if name))


def find_columns(names: Iterable[str], overrides: Mapping[str, str]) -> dict[str, list[str]]:
    """Return, for each field that has any, the columns that could hold it, best first."""
    present: dict[str, list[str]] = {}
    for name in names:
        present.setdefault(plain(name), []).append(name)
    chosen = {field: present.pop(plain(name), []) for field, name in overrides.items()}
    for field, name in overrides.items():
        # One column may serve two fields, as the only text may be both title and body.
        chosen[field] = next(chosen[f] for f, n in overrides.items() if plain(n) == plain(name))
    known = {field: _known_names(field) for field in COLUMNS}
    for sign, title in _TITLE_BESIDE.items():
        if plain(sign) in present:
            known["title"] = [title, *known["title"]]
    found = {}
    for field in COLUMNS:
        columns = dict.fromkeys(column for name in known[field] for column in present.get(name, []))
        # The tracker's own columns come before any that a site has added.
        found[field] = chosen.get(field, sorted(columns, key=lambda name: bool(_CUSTOM.search(name[:200]))))
    return {field: columns for field, columns in found.items() if columns}


def check_fields(overrides: Mapping[str, str]) -> None:
    if unknown := [field for field in overrides if field not in COLUMNS]:
        raise UserError(f"a ticket has no field {unknown[0]!r}; the fields are {', '.join(COLUMNS)}")


def words_for_numbers(names: Iterable[str]) -> dict[str, dict[str, str]]:
    """Return the words for the numbers in each column, by the column's plain name."""
    present = {plain(name) for name in names}
    vendors = [words for signs, words in NUMBERED.items() if present & set(map(plain, signs.split(", ")))]
    return {plain(column): words for column, words in vendors[0].items()} if len(vendors) == 1 else {}
