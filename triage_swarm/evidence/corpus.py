"""Read a folder of changelogs, known issues and help pages into records."""

import re
from pathlib import Path

from triage_swarm.errors import UserError
from triage_swarm.evidence.entries import records_of
from triage_swarm.evidence.files import read_text
from triage_swarm.evidence.markup import READERS, read_blocks
from triage_swarm.evidence.records import Record

MAX_DOCUMENT_BYTES = 16 * 2**20
# Plain text under names such as ChangeLog.1, NEWS.Debian or 2.1.0.
_OTHER_TEXT_NAMES = re.compile(r"(changelog|changes|news|history)[.-](\d+|old|debian)|.*\d\.\d+", re.I)


def read_corpus(path: Path) -> list[Record]:
    """Return the records of one document, or of every document under a folder, in a fixed order."""
    documents, _ = list_files(path)
    if not documents:
        raise UserError(f"{path} holds no documents; these are read: {', '.join(filter(None, READERS))}")
    folder = path if path.is_dir() else path.parent
    return [record for file in documents for record in _read(file, file.relative_to(folder).as_posix())]


def list_files(path: Path) -> tuple[list[Path], list[Path]]:
    """Return the documents that are read, and the files that are not. Hidden files are in neither."""
    if not path.exists():
        raise UserError(f"cannot read {path}: no such file or folder")
    if not path.is_dir():
        return [path], []
    documents: list[Path] = []
    others: list[Path] = []
    for file in sorted(path.rglob("*"), key=Path.as_posix):
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts):
            readable = file.suffix.lower() in READERS or _OTHER_TEXT_NAMES.fullmatch(file.name)
            (documents if readable else others).append(file)
    return documents, others


def _read(file: Path, source: str) -> list[Record]:
    text = read_text(file, MAX_DOCUMENT_BYTES)
    try:
        blocks = read_blocks(text, file.suffix)
    except UserError as error:
        raise UserError(f"{file}: {error}") from error
    return records_of(source, file.absolute(), blocks)
