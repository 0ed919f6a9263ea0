"""Entries that take an earlier change back, and which change that was."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from triage_swarm.evidence.records import Record
from triage_swarm.evidence.scope import overlap

_UNDO = (
    r"(?:revert(?:s|ed|ing)?|roll(?:s|ed|ing)?[- ]?back|back(?:s|ed)?[- ]?out|undid|withdr[ae]wn?|yanked"
    r"|(?:undo(?:es)?|remov(?:e[sd]?)|pull(?:ed)?|disabled?)(?= the (?:[\w.-]+ ){0,5}(?:fix|change|patch)\b))"
)
# A tag, a scope or a commit's hash may come first.
_ACTIVE = re.compile(
    rf"(?:^|[.;:\])] +|\b[0-9a-f]{{7,40}} |\n)\W{{0,8}}"
    rf"(?:(?:we|this|have|had to|also|temporarily|partial(?:ly)?) ){{0,3}}{_UNDO}\b(?:\([^()]*\))?"
    r"(?!-| (?:button|option|command|now|no longer|is|are|works|fails))[: ]*(?P<subject>.+)",
    re.I,
)
_PASSIVE = re.compile(
    r"(?:^|[.;] +)(?!\W{0,8}fix(?:e[sd])? (?!for\b))(?P<subject>(?:[^.;]|\.\S){1,200}?)"
    r" (?:was|were|is|are|ha(?:s|ve) been|had to be) (?:now |temporarily |partially )?"
    r"(?:reverted|rolled back|backed out|withdrawn|yanked)\b"
    r"(?! (?:when|if|on|correctly|properly|automatically)\b)(?P<reason>.*)",
    re.I,
)
_SECTION = re.compile(r"(?:^|> )\W*(?:revert(?:s|ed)?|rolled back|rollbacks)(?: changes)?$", re.I)
_QUOTED = re.compile(r"[\"“'‘](?P<title>.+)[\"”'’](?!\w)(?P<reason>.*)")
_REASON = re.compile(
    r"[,(]? ?\b(?:because|since|as (?:it|this|that|they)|due to|which|that (?=caused|broke)|causing|until"
    r"|to (?:fix|avoid|restore))\b|[.;:] | [-–—] ",
    re.I,
)
_ISSUE_OR_COMMIT = re.compile(
    r"(?<=[#!])\d+|(?<=/pull/)\d+|(?<=/issues/)\d+|\b[A-Z][A-Z0-9]+-\d[\d-]*|\b(?=[a-f]*\d)[0-9a-f]{7}"
)
_DOTTED_NUMBER = re.compile(r"(?<![\w.])v?(\d+(?:\.\d+)+)")
_SAYS_NOTHING = re.compile(
    r"\b(?:(?:bug)?fix(?:e[sd])?|changes?|commits?|patch|pr|add(?:ed|s)?|feat|previous|earlier|recent|last|all"
    r"|introduced|made|shipped|release|version|back|behaviou?r|issue|bug|part)\b",
    re.I,
)
# A loose likeness counts only this many releases back.
_NEARBY_RELEASES = 3
_LONGEST_ROLLBACK = 20
# A word in more entries than this tells nothing about which one is meant.
_COMMON = 200


@dataclass(frozen=True)
class Revert:
    # The words that name the change taken back, and those that say why.
    subject: str
    reason: str


def lists_reverts(section: str) -> bool:
    return bool(_SECTION.search(section))


def read_revert(entry: Record) -> Revert | None:
    if active := _ACTIVE.search(entry.text):
        if quoted := _QUOTED.match(active["subject"]):
            return Revert(quoted["title"], quoted["reason"])
        subject, *reason = _REASON.split(active["subject"], maxsplit=1)
        return Revert(subject, "".join(reason))
    if passive := _PASSIVE.search(entry.text):
        return Revert(passive["subject"], passive["reason"])
    return Revert(entry.text, "") if lists_reverts(entry.section) else None


class Changes:
    """One product's entries, indexed to find the ones that a revert means. `ranks` order their releases."""

    def __init__(self, entries: Sequence[Record], ranks: Sequence[int]) -> None:
        self._entries, self._ranks = entries, ranks
        self._holding: dict[str, list[int]] = defaultdict(list)
        self._of_rank: dict[int, list[int]] = defaultdict(list)
        self._reverts = {
            place: revert for place, entry in enumerate(entries) if (revert := read_revert(entry))
        }
        if not self._reverts:
            return
        for place, entry in enumerate(entries):
            self._of_rank[ranks[place]].append(place)
            for term in _terms(entry.text) | _references(entry.text) | {f"={entry.release}"}:
                self._holding[term].append(place)

    def reverted(self) -> Iterator[Record]:
        for place, revert in self._reverts.items():
            if revert.subject == self._entries[place].text:
                # Listed among the reverts under its own title, it reads as the change itself.
                yield self._entries[place]
            meant = self._by_reference(place, revert.subject) or self._by_wording(place, revert.subject)
            meant = meant or self._by_release(place, revert.subject) or self._by_own_reference(place)
            # Listed both before and after its revert in one release, a change was landed again.
            beside = {other for other in meant if self._ranks[other] == self._ranks[place]}
            is_listed_before = any(other < place for other in beside)
            landed_again = {other for other in beside if is_listed_before and other > place}
            yield from (self._entries[other] for other in meant if other not in landed_again)

    def _by_reference(self, place: int, text: str) -> list[int]:
        return [other for term in _references(text) for other in self._candidates(place, term)]

    def _by_own_reference(self, place: int) -> list[int]:
        """Within one release, entries that share an issue's number are often a revert and its replacement."""
        cited = self._by_reference(place, self._entries[place].text)
        return [other for other in cited if self._ranks[other] < self._ranks[place]]

    def _by_wording(self, place: int, subject: str) -> list[int]:
        terms = _terms(subject)
        telling = [term for term in terms if len(self._holding[term]) <= _COMMON]
        shared = Counter(other for term in telling for other in self._candidates(place, term))
        if named := {
            other for version in _DOTTED_NUMBER.findall(subject) for other in self._holding[f"={version}"]
        }:
            shared = Counter({other: count for other, count in shared.items() if other in named}) or shared
        alike = {}
        for other, count in shared.items():
            share = count / len(telling)
            nearby = other in named or self._ranks[place] - self._ranks[other] <= _NEARBY_RELEASES
            is_the_only_match = len(terms) == 1 and len(shared) == 1
            is_loosely_alike = share >= 0.5 and (count > 1 or is_the_only_match)
            is_closely_alike = share >= 0.75 and count > 2
            if is_closely_alike or (nearby and is_loosely_alike):
                # Between equals, the entry with least else to say is the one quoted.
                whole = _terms(self._entries[other].text) == terms
                alike[other] = (count, whole, self._ranks[other])
        best = max(alike.values(), default=None)
        return [other for other, likeness in alike.items() if likeness == best]

    def _by_release(self, place: int, subject: str) -> list[int]:
        """Read "Reverted all changes in 2.1.0" and "Rolled back to 2.0.0"."""
        version = _DOTTED_NUMBER.search(subject)
        if not version or _terms(subject) or not (named := self._holding[f"={version[1]}"]):
            return []
        if re.match(r"(?:an?|one|part|some)\b", subject, re.I) and len(named) > 1:
            return []
        if not re.search(r"\bto (?:version |release )?$", subject[: version.start()]):
            return [other for other in named if self._can_revert(place, other)]
        undone = range(self._ranks[named[0]] + 1, self._ranks[place])[-_LONGEST_ROLLBACK:]
        return [other for rank in undone for other in self._of_rank[rank] if self._can_revert(place, other)]

    def _candidates(self, place: int, term: str) -> list[int]:
        return [other for other in self._holding[term][:_COMMON] if self._can_revert(place, other)]

    def _can_revert(self, place: int, other: int) -> bool:
        revert, change = self._entries[place], self._entries[other]
        if not overlap(revert.applies_to, change.applies_to):
            return False
        if other in self._reverts and not _ACTIVE.match(self._reverts[place].subject):
            return False
        if self._ranks[other] == self._ranks[place]:
            return other != place and not re.match(r"\W*re-?(?:land|appl|introduc|add)", change.text, re.I)
        # Until the revert is out, customers have the change.
        is_out = revert.shipped or revert.held_back == "withdrawn"
        backported_since = revert.date and change.date and change.date > revert.date
        return is_out and self._ranks[other] < self._ranks[place] and not backported_since


def _references(text: str) -> set[str]:
    return {f"#{reference}" for reference in _ISSUE_OR_COMMIT.findall(text)}


def _terms(text: str) -> set[str]:
    from triage_swarm.evidence.lexical import search_terms  # loads numpy, which most corpora never need

    prose = _DOTTED_NUMBER.sub(" ", re.sub(r"[#!]\d+|@[\w-]+|https?://\S+", " ", text))
    return set(search_terms(_SAYS_NOTHING.sub(" ", prose)))
