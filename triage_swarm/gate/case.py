"""One statement on its way through the gate: all that code does before the judge is asked, and after."""

from collections.abc import Collection, Iterable, Sequence
from itertools import groupby

from triage_swarm.evidence.records import Record
from triage_swarm.gate.citations import check_addresses, check_quotations, fold
from triage_swarm.gate.claims import Blocked, Finding, Verdict, passed_findings, places
from triage_swarm.gate.facts import Fact, facts_of
from triage_swarm.gate.facts.documents import NO_LONGER_APPLIES
from triage_swarm.gate.figures import bind_figures
from triage_swarm.gate.judge_question import pair_for_judge, users_words
from triage_swarm.gate.language import is_foreign
from triage_swarm.gate.passages import choose_facts, compare_columns, covering, written_out
from triage_swarm.gate.releases import with_releases, without_releases
from triage_swarm.gate.rows import compares_rows, focus_on_rows
from triage_swarm.gate.search import Match, Search
from triage_swarm.gate.spelling import plain_text
from triage_swarm.gate.statement_kinds import StatementKind
from triage_swarm.gate.statements import Statement
from triage_swarm.gate.versions import find_versions
from triage_swarm.gate.vouching import is_in_a_release, kind_needed, kind_objection, objection, without_count
from triage_swarm.gate.words import shorten

# Each further entry that the judge is shown is another chance for a false claim to pass.
MOST_ENTRIES = 3
# A cited record of up to this many characters is read whole. So is the start of a ticket.
SHORT_RECORD = 2200
# In words.
LONGEST_LABEL = 4


class Case:
    """`find`, then `prepare`, then `decide`. A step may raise `Blocked`, or set `verdict` and so end it.

    `cited` says that the writer named these very records. Otherwise the gate searches among them.
    """

    def __init__(
        self, statement: Statement, records: Sequence[Record], cited: bool, question: str = ""
    ) -> None:
        self.statement = statement
        self.verdict: Verdict | None = None
        # The records that were read: at first all, and in the end those that the judge saw.
        self.records = list(records)
        self._cited, self._question = cited, question
        self._text = statement.text
        self._record_of: dict[Fact, Record] = {}
        self._facts: list[Fact] = []
        self._read_whole = False
        self._matches: list[Match] = []
        self._passage = ""
        # For each related record, best match first: why code has ruled it out, if it has.
        self._ruled_out: dict[Record, Blocked | None] = {}
        # Why the best-matching record could not be used. If the statement fails, this is the reason given.
        self._objection: Blocked | None = None

    def find(self, search: Search) -> set[StatementKind]:
        """Find the related facts. Return the kinds of statement that some of them need this one to be."""
        if self._cited:
            self._text = without_count(self._text, self.records)
        if not self._text:
            self._support("settled by counting")
            return set()
        check_addresses(self.statement.addresses, self.records, self._question)
        self._record_of = {fact: record for record in _distinct(self.records) for fact in facts_of(record)}
        self.statement, self._facts = focus_on_rows(self.statement, list(self._record_of), self._question)
        has_rows = any(fact.row for fact in self._facts)
        self._read_whole = self._cited and not has_rows and all(map(_is_short, self.records))
        self._matches = search.related(self._text, self.statement.context, self._facts, self._read_whole)
        if not self._matches:
            self.records = self.records if len(self.records) == 1 else []
            self._check_language([])
            raise Blocked("no_evidence", f"nothing in the evidence is about {shorten(self._text)}")
        related = self._related()
        entries = [record for record in related if is_in_a_release(record)][:MOST_ENTRIES]
        for record in related:
            others = [entry for entry in entries if entry != record]
            self._ruled_out[record] = objection(self._text_with_label(), record, others)
        usable = [record for record in related if not self._ruled_out[record]]
        return {needed for record in usable if (needed := kind_needed(record, self._text))}

    def prepare(self, kinds: Collection[StatementKind]) -> tuple[str, str] | None:
        """Settle all that has one exact answer. Return the evidence and the statement for the judge."""
        matches = self._usable(kinds)
        if repeated := next((match.fact for match in matches if self._repeats(match.fact)), None):
            self.records, self._passage = [self._record_of[repeated]], repeated.text
            self._support("the words of")
            return None
        usable = set(self._records_of(match.fact for match in matches))
        facts = [fact for fact in self._facts if self._record_of[fact] in usable]
        chosen = choose_facts(self._text, matches, facts, self._read_whole)
        self.records = self._records_of(chosen)
        self._check_language(chosen)
        # An entry's only heading is its release, which code binds.
        sections = [
            (record, written_out(list(own), headings=not record.release))
            for record, own in groupby(chosen, self._record_of.__getitem__)
        ]
        comparisons = compare_columns(matches) if compares_rows(self._text) else []
        self._passage = " ".join([*(text for _, text in sections), *comparisons])
        try:
            statement, notes = self._bind()
        except Blocked as blocked:
            raise self._objection or Blocked(
                blocked.problem, f"{blocked.reason} ({self._source(200)})"
            ) from blocked
        return pair_for_judge(sections, [*comparisons, *notes], statement, self.statement.context)

    def decide(self, supported: bool) -> None:
        if not supported:
            reason = f"{shorten(self.statement.text)} is not supported by {self._source()}"
            raise self._objection or Blocked("unsupported", reason)
        self._support("supported by")

    def _usable(self, kinds: Collection[StatementKind]) -> list[Match]:
        """Drop the records that cannot vouch for the statement. Block it if those left are a poor match."""
        related = self._related()
        objections = {
            record: self._ruled_out[record] or kind_objection(self._text_with_label(), record, kinds)
            for record in related
        }
        entries = [record for record in related if is_in_a_release(record)]
        self._objection = objections[related[0]]
        matches = [match for match in self._matches if not objections[self._record_of[match.fact]]]
        if self._objection and not (matches and matches[0].score >= self._matches[0].score / 2):
            self.records = related[:1]
            raise self._objection
        needed = entries if self._cited else self._records_of(covering(matches))[:MOST_ENTRIES]
        spare = set(entries) - set(needed)
        return [match for match in matches if self._record_of[match.fact] not in spare]

    def _text_with_label(self) -> str:
        """A short heading, such as "Version 1.9", says which release its items are about."""
        if len(self.statement.lead.split()) <= LONGEST_LABEL and not find_versions(self._text):
            return f"{self.statement.lead} {self._text}".strip()
        return self._text

    def _repeats(self, fact: Fact) -> bool:
        """Whether the statement is this sentence or entry word for word, and can mean nothing else."""
        record = self._record_of[fact]
        stands_alone = fact.is_prose or record.kind not in ("page", "data")
        if not stands_alone or fact.text.lower().rstrip(".") != self._text.lower().rstrip("."):
            return False
        # What a user asked may be about another heading, release or exception than the one beside the words.
        if (
            self._question
            or self.statement.addresses
            or any(NO_LONGER_APPLIES in title for title in fact.place)
        ):
            return False
        return fold(f"{self.statement.context} {self._text}") in fold(plain_text(record.text))

    def _bind(self) -> tuple[str, list[str]]:
        """Return the statement with its releases and figures settled, and notes for the judge."""
        sources = [record.markup or record.text for record in self._related()]
        check_quotations(self._text, [*sources, self._passage, self._question])
        entries = [record for record in self.records if is_in_a_release(record)]
        statement, releases = without_releases(self._text, entries) if entries else (self._text, [])
        # A name may be in a part of the record that the judge does not need to read.
        names = [record.source for record in self.records]
        names += [f"{entry.section} {entry.text} {entry.applies_to}" for entry in entries]
        asked = users_words(self._question, statement, self._passage)
        evidence = " ".join([self._passage, *asked])
        statement, sums = bind_figures(
            statement, evidence, " ".join([*names, self._question]), self._question
        )
        return with_releases(statement, releases), [*asked, *sums]

    def _check_language(self, facts: Sequence[Fact]) -> None:
        if is_foreign(self._text) or is_foreign(" ".join(fact.text for fact in facts if not fact.name)):
            raise Blocked("not_english", "the gate reads English, and this looks like another language")

    def _related(self) -> list[Record]:
        return self._records_of(match.fact for match in self._matches)

    def _records_of(self, facts: Iterable[Fact]) -> list[Record]:
        return list(dict.fromkeys(self._record_of[fact] for fact in facts))

    def _source(self, limit: int = 300) -> str:
        quoted = f": {shorten(self._passage, limit)}" if self._passage else ""
        return places(self.records) + quoted

    def _support(self, how: str) -> None:
        yes = Finding(question="entails", passed=True, reason=f"{how} {self._source()}")
        findings = (*passed_findings(self.records), yes)
        self.verdict = Verdict(passed=True, reason=yes.reason, findings=findings, records=tuple(self.records))


def _distinct(records: Sequence[Record]) -> list[Record]:
    """The passages of one long section each carry the whole of it, so the first is enough."""
    first: dict[object, Record] = {}
    for record in records:
        first.setdefault((record.source, record.markup) if record.markup else record, record)
    return list(first.values())


def _is_short(record: Record) -> bool:
    return record.kind == "ticket" or len(record.markup or record.text) <= SHORT_RECORD
