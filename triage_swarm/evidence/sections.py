"""A document's outline: the blocks under each heading, and the release that each belongs to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

from triage_swarm.evidence import headings
from triage_swarm.evidence.headings import Release
from triage_swarm.evidence.markup.blocks import Block

_CHANGELOG_NAME = re.compile(
    r"change[-_ ]?logs?|(release|patch)[-_ ]?(notes?|history)|relnotes|what['’]?s[-_ ]?new|version history"
    r"|^\W*(changes|history|news|releases|updates)\b|\b(changes|releases)$",
    re.I,
)
_CHANGE_VERB = re.compile(r"\W*(fix|add|remov|chang|improv|deprecat|new|bug|feat|initial|resolv)", re.I)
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
    blocks: list[Block] = field(default_factory=list)


def is_named_changelog(path: PurePath, blocks: Sequence[Block]) -> bool:
    titles = [block.text for block in blocks[:1]]
    return any(_CHANGELOG_NAME.search(name) for name in [path.stem, path.parent.name, *titles])


def split_sections(path: PurePath, blocks: Sequence[Block]) -> list[Section]:
    """Group `blocks` by heading. Only in a changelog does a version in a heading open a release."""
    whole_file = Section(Block("heading", "", 1, -1), known_issues=_is_known_issues_file(path))
    named = is_named_changelog(path, blocks)
    whole_file.release = _release_of_file(path, named)
    sections = _outline(replace(whole_file, blocks=[]), list(_promote_headings(blocks)), find_releases=True)
    if named or whole_file.release or _reads_like_changelog(sections):
        return sections
    return _outline(whole_file, blocks, find_releases=False)


def _is_known_issues_file(path: PurePath) -> bool:
    return any(headings.names_known_issues(name.replace("_", " ")) for name in (path.stem, path.parent.name))


def _release_of_file(path: PurePath, named: bool) -> Release | None:
    """Read the name of a file that holds one release, such as v2.1.0.md."""
    name = path.stem if path.suffix[1:].isalpha() else path.name
    release = headings.read_release(re.sub(r"(?<=[a-z])-|-(?=[a-z]{5})(?!alpha)", " ", name, flags=re.I))
    if release is None or (release.remark and not named):
        return None
    return release if named or (release.certain and release.version) else None


def _reads_like_changelog(sections: Sequence[Section]) -> bool:
    """Versions as headings are not enough: a page of upgrade steps has those too."""
    released = [section for section in sections if section.release and section.release.version]
    if any(_CHANGELOG_NAME.search(section.heading.text) for section in sections) and released:
        return any(section.release and section.release.certain for section in released)
    entries = [block for section in released for block in section.blocks]
    changes = sum(bool(_CHANGE_VERB.match(block.text)) for block in entries)
    openers = [section for section in released if not section.path]
    first_heading = next((section for section in sections if section.heading.text), None)
    untitled = bool(openers) and openers[0] is first_heading
    certain = [section.release for section in openers if section.release and section.release.certain]
    return (
        any(
            headings.is_change_label(section.heading.text) for section in released if not section.known_issues
        )
        and (untitled or bool(certain))
        or (bool(certain) and changes > 0 and changes * 4 >= len(entries))
        or (untitled and (len(certain) > 1 or any(release.date for release in certain)))
        or sum(bool(release.date) for release in certain) > 1
    )


def _promote_headings(blocks: Sequence[Block]) -> Iterator[Block]:
    """Treat as headings the bold lines and bullets that some authors use for them."""
    releases = (headings.read_release(block.text) for block in blocks if block.kind == "heading")
    has_release_headings = any(release and release.version for release in releases)
    for block in blocks:
        outermost = block.kind == "paragraph" or (block.kind == "item" and block.level == 1)
        release = headings.read_release(block.text) if outermost and not has_release_headings else None
        if release and release.certain and not release.remark and (release.version or not release.shipped):
            yield Block("heading", block.text, block.line, _RELEASE_LEVEL)
        elif block.kind == "paragraph" and _is_label(block.text):
            yield Block("heading", block.text.strip("[]: "), block.line, _LABEL_LEVEL)
        else:
            yield block


def _is_label(text: str) -> bool:
    return headings.is_change_label(text) or (headings.names_plans(text) and text.endswith(":"))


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
    if release and _opens_release(release, outer):
        if outer and _same_release(release, outer):
            release = replace(release, version=outer.version, date=release.date or outer.date)
        if outer and outer.announced_only and not release.date:
            release = replace(release, announced_only=True)
        return Section(heading, (), release, known_issues)
    if outer and headings.names_plans(heading.text):
        outer = Release(announced_only=True)
    return Section(heading, (*parent.path, heading.text), outer, known_issues)


def _opens_release(release: Release, outer: Release | None) -> bool:
    """Inside a release, "Node 18.0" is a topic."""
    if outer is None or release.certain or _same_release(release, outer):
        return True
    series = (outer.version or "").removesuffix(".x")
    if not series:
        return outer.shipped and bool(release.version)
    return (release.version or "").startswith(f"{series}.")


def _same_release(release: Release, outer: Release) -> bool:
    return release.version == outer.version or (release.version is None and release.shipped)


def _take_status(section: Section, block: Block) -> bool:
    """Apply a line such as "Released 2024-03-01". Return whether that was all it said."""
    if section.release is None or section.path or len(section.blocks) > 1 or block.kind == "row":
        return False
    status = headings.read_status(block.text)
    if status is None:
        return False
    section.release = replace(
        section.release,
        date=section.release.date or status.date,
        announced_only=section.release.announced_only or status.announced_only,
    )
    return not status.remark
