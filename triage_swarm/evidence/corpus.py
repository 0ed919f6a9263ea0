"""Read a folder of changelogs, known issues and help pages into records."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from triage_swarm.errors import UserError
from triage_swarm.evidence import data_files
from triage_swarm.evidence.entries import records_of
from triage_swarm.evidence.files import read_text
from triage_swarm.evidence.later_releases import apply_later_releases
from triage_swarm.evidence.markup import READERS, read_blocks
from triage_swarm.evidence.own_output import own_output
from triage_swarm.evidence.records import Record

MAX_DOCUMENT_BYTES = 16 * 2**20
_OPENING_BYTES = 2**16
_OUR_OWN = "it holds {} that triage-swarm wrote, which is never evidence"
# Plain text under names such as ChangeLog.1, NEWS.Debian or 2.1.0, and AppStream's XML.
_OTHER_TEXT_NAMES = re.compile(
    r"(changelog|changes|news|history)[.-](\d+|old|debian)|.*\d\.\d+|.*(metainfo|appdata|releases)\.xml(\.in)*",
    re.I,
)


@dataclass
class Corpus:
    records: list[Record] = field(default_factory=list)
    # Every file that gave no record, by its path inside the corpus, with the reason.
    skipped: dict[str, str] = field(default_factory=dict)


def read_corpus(path: Path) -> list[Record]:
    """Return the records of one document, or of every document under a folder, in a fixed order."""
    return open_corpus(path).records


def open_corpus(path: Path, inputs: Collection[Path] = ()) -> Corpus:
    """Read a corpus, leaving out `inputs`: the tickets or claims at hand cannot vouch for themselves."""
    if not path.exists():
        raise UserError(f"cannot read {path}: no such file or folder")
    folder, files = (path, sorted(_walk(path), key=Path.as_posix)) if path.is_dir() else (path.parent, [path])
    corpus, has_documents = Corpus(), False
    for file in files:
        source = file.relative_to(folder).as_posix()
        if file != path and (reason := _why_no_document(file)):
            corpus.skipped[source] = reason
        elif any(given.exists() and file.samefile(given) for given in inputs):
            corpus.skipped[source] = "it is an input of this command"
            has_documents = True
        elif file.suffix.lower() in data_files.SUFFIXES:
            _add_data_file(corpus, file, source)
            if source not in corpus.skipped:
                has_documents = True
        else:
            text = _text(file)
            if kind := own_output(text):
                corpus.skipped[source] = _OUR_OWN.format(kind)
                continue
            has_documents = True
            if records := _records(text, file, source):
                corpus.records += records
            else:
                corpus.skipped[source] = "it has no text"
    if not has_documents:
        skipped = "".join(f"\n  skipped {source}: {reason}" for source, reason in corpus.skipped.items())
        suffixes = ", ".join(filter(None, [*READERS, *data_files.SUFFIXES]))
        raise UserError(f"{path} holds no documents; these are read: {suffixes}{skipped}")
    corpus.records = apply_later_releases(corpus.records)
    return corpus


def _walk(folder: Path) -> Iterator[Path]:
    """Yield every file, and each folder that is not entered."""
    for entry in folder.iterdir():
        if entry.is_dir() and not entry.is_symlink() and not entry.name.startswith("."):
            yield from _walk(entry)
        else:
            yield entry


def _why_no_document(file: Path) -> str | None:
    if file.name.startswith("."):
        return "it is hidden"
    if file.is_dir():
        return "it is a link to a folder, which is not followed"
    if not file.is_file():
        return "it is a broken link, or no ordinary file"
    if file.suffix.lower() not in (*READERS, *data_files.SUFFIXES) and not _OTHER_TEXT_NAMES.fullmatch(
        file.name
    ):
        return f"{file.suffix} files are not read"
    return None


def _add_data_file(corpus: Corpus, file: Path, source: str) -> None:
    """A folder holds data for many purposes, so a file that cannot be used is skipped, and stops nothing."""
    try:
        text = read_text(file, data_files.MAX_BYTES)
    except UserError as error:
        corpus.skipped[source] = str(error)
        return
    if kind := own_output(text):
        corpus.skipped[source] = _OUR_OWN.format(kind)
    elif not text.strip():
        corpus.skipped[source] = "it has no text"
    elif data_files.holds_tickets(text):
        corpus.skipped[source] = "it looks like an export of tickets"
    else:
        corpus.records.append(Record(id=source, source=source, text=text, kind="data"))


def _text(file: Path) -> str:
    if file.stat().st_size > MAX_DOCUMENT_BYTES:
        # A large run's report is over the limit. It must be skipped, not stop the next run.
        with file.open("rb") as stream:
            opening = stream.read(_OPENING_BYTES).decode(errors="replace")
        if own_output(opening):
            return opening
    return read_text(file, MAX_DOCUMENT_BYTES)


def _records(text: str, file: Path, source: str) -> list[Record]:
    try:
        blocks = read_blocks(text, file.suffix)
    except UserError as error:
        raise UserError(f"{file}: {error}") from error
    return records_of(source, file.absolute(), blocks)
