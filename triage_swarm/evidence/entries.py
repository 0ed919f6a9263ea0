"""Cut a document into records: an entry for each change or known issue, a passage for anything else."""

import datetime as dt
import re
import textwrap
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from triage_swarm.evidence import headings, release_dates, remarks, scope
from triage_swarm.evidence.headings import Release
from triage_swarm.evidence.markup.blocks import Block, row_text
from triage_swarm.evidence.markup.to_markdown import as_markdown
from triage_swarm.evidence.records import HeldBack, Record, RecordKind
from triage_swarm.evidence.sections import Section, is_named_changelog, split_sections

PASSAGE_CHARS = 1200
# A parent is repeated in each of its bullets, so a very long one is shortened there.
LEAD_CHARS = 600
_TAG = re.compile(r"\[([A-Za-z][A-Za-z /]{2,20})\]")
_FIELD = re.compile(
    r"(status|affect\w+|workaround|symptoms?|cause|impact|fix\w*|since|report\w+)\b.{0,12}:", re.I
)
_COLUMNS = {
    "version": re.compile(
        r"(app |product )?(version|release|tag|build)( no\.?| number)?|ver\.?|fixed in", re.I
    ),
    "date": re.compile(r"(release )?date|released( on)?", re.I),
    "section": re.compile(r"(change )?type|category|kind|section", re.I),
    "status": re.compile(r"status|state", re.I),
}
_SCOPE_COLUMN = re.compile(r"platforms?|product|package|app|os|applies to", re.I)
_CHANGES_COLUMN = re.compile(r"change|what['’]?s new|release notes|fix(es)?$", re.I)


@dataclass(frozen=True)
class _Entry:
    kind: RecordKind
    text: str
    line: int
    section: str
    release: Release | None = None
    # What the entry itself says, apart from its release.
    held_back: HeldBack = ""
    applies_to: str = ""
    markup: str = ""


def records_of(source: str, path: PurePath, blocks: Sequence[Block]) -> list[Record]:
    entries = sorted(_entries(path, blocks), key=lambda entry: entry.line)
    orders = {release_dates.writes_day_first(entry.release.date) for entry in entries if entry.release} - {
        None
    }
    day_first = orders.pop() if len(orders) == 1 else None
    on_line: Counter[int] = Counter()
    in_path, today = scope.name_in_path(PurePath(source)), dt.date.today()
    records = []
    for entry in entries:
        on_line[entry.line] += 1
        suffix = f"#{on_line[entry.line]}" if on_line[entry.line] > 1 else ""
        release = entry.release
        is_change = entry.kind == "changelog"
        held_back = _held_back(entry, day_first, today) if is_change else ""
        records.append(
            Record(
                id=f"{source}:{entry.line}{suffix}",
                source=source,
                line=entry.line,
                text=entry.text,
                kind=entry.kind,
                section=entry.section,
                release=release.version if release else None,
                date=release_dates.read_date(release.date, day_first) if release else None,
                shipped=is_change and not held_back,
                held_back=held_back,
                applies_to=scope.joined([in_path, entry.applies_to]) if release else "",
                markup=entry.markup,
            )
        )
    return records


def _held_back(entry: _Entry, day_first: bool | None, today: dt.date) -> HeldBack:
    """Return the most serious of the reasons that an entry and its release give."""
    release = entry.release or Release(marked="unreleased")
    reasons = {entry.held_back, release.held_back, remarks.state_of_entry(entry.text)}
    if release_dates.is_after(release.date, day_first, today):
        reasons.add("unreleased")
    if remarks.is_switched_off_fix(entry.text, entry.section):
        reasons.add("unreleased")
    return _most_serious(*reasons)


def _most_serious(*reasons: HeldBack) -> HeldBack:
    return max(reasons, key=("", "prerelease", "unreleased", "withdrawn").index)


def _entries(path: PurePath, blocks: Sequence[Block]) -> Iterator[_Entry]:
    named = is_named_changelog(path, blocks)
    bare_headings: list[Block] = []
    notes = {block.text.partition(":")[0]: block for block in blocks if block.text.startswith("[^")}
    for section in split_sections(path, blocks):
        if not section.known_issues:
            yield from (_within(section, row) for row in _take_release_rows(section, named))
        if section.known_issues or not section.release:
            if section.struck:
                continue
            section.blocks = _without_struck_blocks(section.blocks)
        if section.known_issues or section.release:
            yield from (_within(section, entry) for entry in _section_entries(section))
        elif section.blocks:
            # A heading with no text of its own, such as the page's title, leads the next passage.
            markup = _markup(section, notes)
            for passage in _passages("page", section.heading.text, bare_headings, section.blocks):
                yield replace(passage, markup=markup)
        elif section.has_subsections:
            if section.heading.text:
                bare_headings.append(section.heading)
            continue
        elif section.heading.text and not named:
            yield from _passages("page", section.heading.text, bare_headings, [section.heading])
        bare_headings = []


def _markup(section: Section, notes: Mapping[str, Block]) -> str:
    """Write a section out with the footnotes that it points to, wherever the page has them."""
    markers = dict.fromkeys(re.findall(r"\[\^\w+\]", " ".join(block.text for block in section.blocks)))
    far_notes = [
        notes[marker] for marker in markers if marker in notes and notes[marker] not in section.blocks
    ]
    return as_markdown(section.path, [*section.blocks, *far_notes])


def _within(section: Section, entry: _Entry) -> _Entry:
    return replace(
        entry,
        held_back="withdrawn" if section.struck else _most_serious(entry.held_back, section.held_back),
        applies_to=scope.joined([section.applies_to, entry.applies_to]),
    )


def _without_struck_blocks(blocks: Sequence[Block]) -> list[Block]:
    """Leave out what is struck, with the bullets nested in it. Only a changelog keeps that, as withdrawn."""
    kept: list[Block] = []
    struck_level = 0
    for block in blocks:
        if struck_level and block.level > struck_level:
            continue
        struck_level = block.level if block.struck else 0
        if not block.struck or block.unstruck:
            kept.append(replace(block, text=block.unstruck, struck=False) if block.struck else block)
    return kept


def _passages(
    kind: RecordKind, title: str, lead: Sequence[Block], blocks: Sequence[Block]
) -> Iterator[_Entry]:
    texts, line, size = [block.text for block in lead], blocks[0].line, 0
    for block in blocks:
        if size and size + len(block.text) > PASSAGE_CHARS:
            yield _Entry(kind, "\n".join(texts), line, title)
            texts, line, size = [], block.line, 0
        texts.append(block.text)
        size += len(block.text)
    yield _Entry(kind, "\n".join(texts), line, title)


def _section_entries(section: Section) -> Iterator[_Entry]:
    kind: RecordKind = "known_issue" if section.known_issues else "changelog"
    title, heading, release = " > ".join(section.path), section.heading, section.release
    if heading.text.lower() in ("contents", "table of contents"):
        # Its bullets repeat the headings below, and would read as changes.
        section = replace(section, blocks=[block for block in section.blocks if block.kind != "item"])
        if not section.blocks:
            return
    if _describes_one_issue(section):
        for passage in _passages(kind, heading.text, [], [heading, *section.blocks]):
            yield replace(passage, release=release)
        return
    if _heading_is_an_entry(section):
        yield _Entry(kind, heading.text, heading.line, " > ".join(section.path[:-1]), release)
    for block in _led_by_parents(section.blocks):
        tag = _TAG.match(block.text)
        label = re.split(r"[]:]", block.text[:40], maxsplit=1)
        flagged = len(label) == 2 and headings.names_known_issues(label[0])
        if not (flagged and block.struck):
            yield _Entry(
                "known_issue" if flagged else kind,
                block.text,
                block.line,
                title or (tag[1] if tag else ""),
                release,
                _state_of(block),
                _scope_of(block),
            )


def _state_of(block: Block) -> HeldBack:
    if block.struck:
        return "withdrawn"
    status = next((cell for column, cell in block.cells if _COLUMNS["status"].fullmatch(column)), "")
    return remarks.state_of_release(status.lower())


def _scope_of(block: Block) -> str:
    """Read a row's platform, or the one that opens an entry: "iOS: ..." or "[Android] ..."."""
    if block.cells:
        return scope.joined(
            scope.name_in(cell) for column, cell in block.cells if _SCOPE_COLUMN.fullmatch(column)
        )
    label = re.match(r"[(\[]?([^:()\[\]]{2,30})[:)\]]", block.text)
    name = scope.name_in_section(label[1]) if label else ""
    return name if label and name == label[1] and scope.platforms_in(name) else ""


def _describes_one_issue(section: Section) -> bool:
    """A known issue with a heading of its own is one record, so its workaround stays with it."""
    if not (section.known_issues and section.path and section.blocks):
        return False
    if headings.names_known_issues(section.heading.text):
        return False
    return any(block.kind == "paragraph" or _FIELD.match(block.text) for block in section.blocks)


def _heading_is_an_entry(section: Section) -> bool:
    title, empty = section.heading.text, not (section.blocks or section.has_subsections)
    if section.path:
        return empty and not headings.is_change_label(title)
    release = section.release
    return bool(title and release and (release.remark or (empty and release.version)))


def _led_by_parents(blocks: Sequence[Block]) -> list[Block]:
    entries: list[Block] = []
    leads: list[tuple[Block, str]] = []
    for block in blocks:
        if block.kind == "code" and entries:
            if not block.struck:
                entries[-1].text += f"\n{block.text}"
            continue
        leads = [(parent, lead) for parent, lead in leads if parent.level < block.level]
        text = f"{leads[-1][1]} {block.text}" if leads else block.text
        if leads and remarks.named_state(block.text) == "withdrawn":
            leads[-1][0].struck = True  # as good as struck: "Reverted in 2.1" below a fix
        entries.append(replace(block, text=text, struck=block.struck or any(p.struck for p, _ in leads)))
        if block.kind == "item":
            lead = text.partition("\n")[0]
            lead = textwrap.shorten(lead, LEAD_CHARS) if len(lead) > LEAD_CHARS else lead
            leads.append((entries[-1], lead if lead.endswith((":", ".", ";", "!")) else f"{lead}:"))
    return entries


def _take_release_rows(section: Section, named: bool) -> list[_Entry]:
    """Take from `section` the table rows that name their own release."""
    entries: list[_Entry] = []
    others = []
    for block in section.blocks:
        above = entries[-1].release if entries else None
        if block.kind == "row" and (entry := _release_row(block, section, named, above)):
            entries.append(entry)
        else:
            others.append(block)
    section.blocks = others
    return entries


def _release_row(row: Block, section: Section, named: bool, above: Release | None) -> _Entry | None:
    known: dict[str, str] = {}
    rest = []
    for column, cell in row.cells:
        role = next((role for role, name in _COLUMNS.items() if name.fullmatch(column)), "")
        if role and role not in known:
            known[role] = cell
        else:
            rest.append((column, cell))
    lists_changes = any(_CHANGES_COLUMN.match(column) for column, _ in rest)
    # Inside a release, a table of versions lists its components.
    if "version" not in known or not (lists_changes or (named and section.release is None)):
        return None
    if section.release and section.release.version and "date" not in known:
        return None
    state = f"{known.get('date', '')} {known.get('status', '')}"
    release = headings.read_release(f"Version {known['version']} - {state}") if known["version"] else above
    if release is None:
        return None
    if section.release and section.release.marked:
        release = replace(release, marked=section.release.marked)
    text = rest[0][1] if len(rest) == 1 else row_text(rest)
    label = known.get("section", "")
    kind: RecordKind = "known_issue" if headings.names_known_issues(f"{label} {state}") else "changelog"
    text = row.text if release.remark or not text else text
    return _Entry(kind, text, row.line, label, release, _state_of(row), _scope_of(row))
