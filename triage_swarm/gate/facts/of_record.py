"""The facts of a record."""

import re
from functools import lru_cache
from itertools import count

from triage_swarm.errors import UserError
from triage_swarm.evidence.records import Record
from triage_swarm.gate.claims import Blocked
from triage_swarm.gate.facts.data import MOST_VALUES, DataReader, TooManyValues
from triage_swarm.gate.facts.documents import DocumentReader
from triage_swarm.gate.facts.fact import Fact
from triage_swarm.gate.facts.formats import read_data, read_text_blocks
from triage_swarm.gate.spelling import plain_text

# An entry up to this long is one fact, and is always read whole.
LONG_ENTRY = 900
# Issue numbers, commit hashes and credits, which cost the judge time and tell it nothing.
_BOOKKEEPING = re.compile(
    r" ?\((?:(?:pull |issues? |pr )?#?\d{3,}|#\d+|[0-9a-f]{7,40}|@[\w-]+|, | and )+\)"
    r"|^[0-9a-f]{7}: | #\d+\.?$",
    re.IGNORECASE,
)


@lru_cache(maxsize=2**15)
def _entry_fact(record: Record) -> list[Fact]:
    text = " ".join(_BOOKKEEPING.sub("", plain_text(record.text)).split())
    return [Fact(text, (record.release,) if record.release else ())]


@lru_cache(maxsize=512)
def _document_facts(record: Record) -> list[Fact]:
    place = (record.section,) if record.section and record.kind == "page" and not record.markup else ()
    try:
        if record.source.lower().endswith((".yaml", ".yml")) and (
            data := read_data(record.text, is_yaml=True)
        ):
            return DataReader(count()).read(data, place)
        return list(DocumentReader(read_text_blocks(record.markup or record.text), place).facts())
    except (TooManyValues, RecursionError, UserError) as error:
        reason = f"{record.id} is nested too deeply, or has over {MOST_VALUES:,} values; split it"
        raise Blocked("too_large", reason) from error


def facts_of(record: Record) -> list[Fact]:
    is_entry = record.kind in ("changelog", "known_issue", "review") and len(record.text) <= LONG_ENTRY
    return _entry_fact(record) if is_entry else _document_facts(record)
