"""What later releases make of earlier entries: a candidate's changes ship, a reverted change is withdrawn."""

import datetime as dt
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from triage_swarm.evidence.headings import version_number
from triage_swarm.evidence.records import HeldBack, Record
from triage_swarm.evidence.reverts import Changes
from triage_swarm.evidence.scope import overlap, scope_of


def apply_later_releases(records: Sequence[Record]) -> list[Record]:
    """Return `records`, each changelog entry in the state that its product's later releases leave it."""
    settled = {record.id: record for record in records}
    for entries in _by_product(records):
        settled |= {entry.id: _in_state(entry, "") for entry in _shipped_prereleases(entries)}
        entries = [settled[entry.id] for entry in entries]
        for entry in Changes(entries, _ranks(entries)).reverted():
            settled[entry.id] = _in_state(entry, "withdrawn")
    return list(settled.values())


def _by_product(records: Sequence[Record]) -> Iterator[list[Record]]:
    """Yield each product's entries, with those of its parts."""
    series: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        if record.kind == "changelog":
            # Files that differ only from a number on, such as v2.0.md and v2.1.md, are one changelog.
            series[re.sub(r"\d[^/]*$", "", record.source)].append(record)
    for entries in series.values():
        scopes = sorted(dict.fromkeys(scope_of(entry.applies_to) for entry in entries), key=len)
        widest = {scope: next(outer for outer in scopes if outer <= scope) for scope in scopes}
        histories: dict[frozenset[str], list[Record]] = defaultdict(list)
        for entry in entries:
            histories[widest[scope_of(entry.applies_to)]].append(entry)
        yield from histories.values()


def _shipped_prereleases(entries: Sequence[Record]) -> list[Record]:
    """A prerelease's changes are out with the next stable release, which seldom lists them again."""
    waiting = [entry for entry in entries if entry.held_back == "prerelease" and entry.release]
    newest: dict[str, tuple[int, ...]] = {}
    for entry in entries:
        if entry.shipped and entry.release:
            newest[entry.applies_to] = max(newest.get(entry.applies_to, ()), version_number(entry.release))
    if newest:
        return [
            entry
            for entry in waiting
            if any(
                version_number(entry.release) <= stable and overlap(entry.applies_to, name)
                for name, stable in newest.items()
            )
        ]
    # With no stable release, a run of betas is all that customers can have. Betas of 2.0 alone imply a 1.x.
    betas = [entry for entry in waiting if "rc" not in (entry.release or "").lower()]
    numbers = {version_number(entry.release) for entry in betas}
    if len({entry.release for entry in betas}) < 2:
        return []
    implies_an_older_release = len(numbers) == 1 and max(numbers) > (1,)
    return [] if implies_an_older_release else betas


def _ranks(entries: Sequence[Record]) -> list[int]:
    """Number the entries' releases from the oldest: by version, and then by date."""
    keys = []
    for entry in entries:
        number = version_number(entry.release)
        is_final = not re.search("[a-z]", entry.release or "", re.I)
        steps = tuple(map(int, re.findall(r"\d{1,18}", entry.release or "")))
        is_next = not (entry.release or entry.date or entry.shipped)
        keys.append((is_next, number, is_final, entry.date or dt.date.min, steps))
    rank_of = {key: rank for rank, key in enumerate(sorted(set(keys)))}
    return [rank_of[key] for key in keys]


def _in_state(entry: Record, held_back: HeldBack) -> Record:
    return entry.model_copy(update={"held_back": held_back, "shipped": not held_back})
