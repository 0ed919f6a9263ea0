"""A document's outline: the blocks under each heading, and the release that each belongs to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from triage_swarm.evidence import headings, remarks, reverts, scope
from triage_swarm.evidence.headings import Release
from triage_swarm.evidence.markup.blocks import Block
from triage_swarm.evidence.records import HeldBack

_CHANGELOG_NAME = re.compile(
    r"change[-_ ]?logs?|(release|patch)[-_ ]?notes?|(release|version|revision)[-_ ]history|relnotes"
    r"|what['’]?s[-_ ]?new|product[-_ ]updates|\breleases$|^\W*changes(\W*$|[-_.]| (in|with|from) )",
    re.I,
)
# A file or a title with one of these names is a changelog. A folder is more likely a blog.
_LOOSE_NAME = re.compile(r"\W*(history|news|updates)\W*", re.I)
# "Version 2.0, January 2004" opens a licence, not a release.
_LICENCE = re.compile(r"licen[cs]e|copying", re.I)
_CHANGE_VERB = re.compile(
    r"\W*(fix|added|adds|removed|changed|improved|deprecated|new:|bug ?fix|feat\b|initial release|resolved)",
    re.I,
)
_ONE_LINE_RELEASE = re.compile(
    r"(?:v|version )?\d+\.\d[\w.-]*(?: \([^()]*\)|[ ,–-]+\d{4}-\d\d-\d\d)?(?=:| [-–—] )", re.I
)
_ABOUT_RELEASE = re.compile(r"^\W*(status|released|published|(\w+\W+)?this (release|version))\b", re.I)
# Promoted paragraphs rank below every real heading.
_RELEASE_LEVEL, _LABEL_LEVEL = 10, 20


@dataclass
class Section:
    heading: Block
    # Its own title, led by those of the sections around it, up to the release's heading.
    path: tuple[str, ...] = ()
    release: Release | None = None
    known_issues: bool = False
    has_subsections: bool = False
    # What the headings inside its release say of it, as "In QA" does.
    held_back: HeldBack = ""
    struck: bool = False
    # The names in the headings around it.
    applies_to: str = ""
    blocks: list[Block] = field(default_factory=list)


def is_named_changelog(path: PurePath, blocks: Sequence[Block]) -> bool:
    names = [path.stem, *(block.text for block in blocks[:1] if len(block.text) < 80)]
    return any(map(_CHANGELOG_NAME.search, [*names, path.parent.name])) or any(
        map(_LOOSE_NAME.fullmatch, names)
    )


def split_sections(path: PurePath, blocks: Sequence[Block]) -> list[Section]:
    """Group `blocks` by heading. Only in a changelog does a version in a heading open a release."""
    whole_file = Section(Block("heading", "", 1, -1), known_issues=_is_known_issues_file(path))
    named = is_named_changelog(path, blocks)
    titles = (headings.read_release(block.text) for block in blocks if block.kind == "heading")
    numbered = [release for release in titles if release and release.version]
    whole_file.release = _release_of_file(path, named, numbered)
    promoted = list(_promote_headings(blocks, releases_too=not any(r.certain for r in numbered)))
    sections = _outline(replace(whole_file, blocks=[]), promoted, find_releases=True)
    found = any(section.release for section in sections) and not _LICENCE.match(path.name)
    if found and (named or whole_file.release or _reads_like_changelog(sections)):
        return sections
    return _outline(whole_file, blocks, find_releases=False)


def _is_known_issues_file(path: PurePath) -> bool:
    return any(headings.names_known_issues(name.replace("_", " ")) for name in (path.stem, path.parent.name))


def _release_of_file(path: PurePath, named: bool, in_headings: Sequence[Release]) -> Release | None:
    """Read the name of a file that holds one release, such as v2.1.0.md."""
    name = path.stem if path.suffix[1:].isalpha() else path.name
    release = headings.read_release(re.sub(r"(?<=[a-z])-|-(?=[a-z]{5})(?!alpha)", " ", name, flags=re.I))
    if release is None or (release.remark and not named):
        return None
    others = [other for other in in_headings if other.version != release.version]
    if sum(other.certain or not release.certain for other in others) > 1 and len(others) == len(in_headings):
        return None  # an archive, such as CHANGELOG-v4.md
    return release if named or (release.certain and release.version) else None


def _reads_like_changelog(sections: Sequence[Section]) -> bool:
    """Versions as headings are not enough: a page of upgrade steps has those too."""
    released = [section for section in sections if section.release and section.release.version]
    certain = [s.release for s in released if s.release and s.release.certain and not s.path]
    titles = [section.heading for section in sections if section.heading.text]
    opens_with_release = bool(released) and released[0].heading is titles[0]
    has_labels = any(headings.is_change_label(s.heading.text) and not s.known_issues for s in released)
    if not certain:
        return opens_with_release and has_labels and not any(s.release and s.release.remark for s in released)
    entries = [block.text for section in released for block in section.blocks]
    dated = sum(bool(release.date) for release in certain)
    return (
        has_labels
        or dated > 1
        or (opens_with_release and (dated > 0 or len(certain) > 1))
        or any(_CHANGELOG_NAME.search(title.text) or _LOOSE_NAME.fullmatch(title.text) for title in titles)
        or sum(bool(_CHANGE_VERB.match(entry)) for entry in entries) * 4 >= max(len(entries), 1)
    )


def _promote_headings(blocks: Sequence[Block], releases_too: bool) -> Iterator[Block]:
    """Treat as headings the bold lines and bullets that some authors use for them."""
    for block in blocks:
        may_open = releases_too and (block.kind == "paragraph" or (block.kind == "item" and block.level == 1))
        release = headings.read_release(block.text) if may_open else None
        if release and release.certain and not release.remark and (release.version or release.marked):
            yield replace(block, kind="heading", level=_RELEASE_LEVEL)
        elif may_open and (start := _ONE_LINE_RELEASE.match(block.text)):
            yield Block("heading", start[0], block.line, _RELEASE_LEVEL)
            yield block
        elif block.kind == "paragraph" and _is_label(block.text):
            yield replace(block, kind="heading", text=block.text.strip("[]: "), level=_LABEL_LEVEL)
        else:
            yield block


def _is_label(text: str) -> bool:
    if headings.is_change_label(text) or (headings.names_plans(text) and text.endswith(":")):
        return True
    name = text.rstrip(":")
    names_platform = name == scope.name_in_section(name) and scope.platforms_in(name)
    return bool(names_platform or (text.endswith(":") and len(text) < 40 and remarks.named_state(name)))


def _outline(whole_file: Section, blocks: Sequence[Block], find_releases: bool) -> list[Section]:
    sections, around = [whole_file], [whole_file]
    for block in blocks:
        if block.kind != "heading":
            if not _take_status(sections[-1], block):
                sections[-1].blocks.append(block)
            continue
        release = headings.read_release(block.text) if find_releases else None
        while around[-1].heading.level >= block.level and not _stays_open(around, block, release):
            around.pop()
        parent = around[-1]
        parent.has_subsections = True
        sections.append(_open_section(parent, block, release))
        around.append(sections[-1])
    return sections


def _stays_open(around: Sequence[Section], heading: Block, release: Release | None) -> bool:
    """A release keeps a "Bug fixes" heading of its own rank; generators often write them so."""
    opener = around[-1]
    if opener.release is None or opener.path or (release and (release.certain or not release.remark)):
        return False
    return headings.mentions_changes(heading.text) and not headings.names_known_issues(heading.text)


def _open_section(parent: Section, heading: Block, release: Release | None) -> Section:
    outer = parent.release
    known_issues = parent.known_issues or headings.names_known_issues(heading.text)
    struck = parent.struck or heading.struck
    if release and _opens_release(release, outer):
        same = outer is not None and _same_release(release, outer)
        if outer and same:
            release = replace(release, version=outer.version, date=release.date or outer.date)
        if outer and outer.marked and (same or not release.date):
            release = replace(release, marked=outer.marked)
        # A sibling written one rank too low is not a part of the release above it.
        around = "" if outer and outer.product and release.product else parent.applies_to
        applies_to = scope.joined([around, release.applies_to])
        return Section(
            heading,
            (),
            release,
            known_issues,
            held_back=parent.held_back,
            struck=struck,
            applies_to=applies_to,
        )
    if outer and headings.names_plans(heading.text):
        outer = Release(marked="unreleased")
    is_title = outer is None and not parent.path and heading.level <= 2
    name = scope.name_in(heading.text) if is_title else scope.name_in_section(heading.text)
    # A revert is itself a change that ships.
    state = "" if reverts.lists_reverts(heading.text) else remarks.state_of_entry(heading.text)
    return Section(
        heading,
        (*parent.path, heading.text),
        outer,
        known_issues,
        held_back=parent.held_back or state,
        struck=struck,
        applies_to=scope.joined([parent.applies_to, name]),
    )


def _opens_release(release: Release, outer: Release | None) -> bool:
    """Inside a release, "Node 18.0" is a topic."""
    if outer is None or release.certain:
        return True
    if _same_release(release, outer):
        # "CLI 2.0" inside "Kiln 2.0" is a part of it.
        return not (release.product and outer.product) or release.product == outer.product
    if release.product and release.product == outer.product and not release.remark:
        return True
    series = (outer.version or "").removesuffix(".x")
    if not series:
        return not outer.marked and bool(release.version)
    return (release.version or "").startswith(f"{series}.")


def _same_release(release: Release, outer: Release) -> bool:
    return release.version == outer.version or (release.version is None and not release.marked)


def _take_status(section: Section, block: Block) -> bool:
    """Apply a line such as "Released 2024-03-01". Return whether that was all it said."""
    if section.release is None or section.path or len(section.blocks) > 1 or block.kind == "row":
        return False
    status = None if block.struck else headings.read_status(block.text)
    # A bullet such as "Reverted in 2.1" speaks for itself, not for its release.
    if status is None or (block.kind == "item" and status.remark and not _ABOUT_RELEASE.search(block.text)):
        return False
    section.release = replace(
        section.release,
        date=section.release.date or status.date,
        marked=status.marked or section.release.marked,
    )
    return not status.remark
