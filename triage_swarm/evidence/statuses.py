"""Tell from a tracker's status, resolution and dates whether a ticket is resolved, and how."""

from enum import Enum, auto

from triage_swarm.evidence.letters import bare_words
from triage_swarm.evidence.tickets import Ticket


class Ending(Enum):
    OPEN = auto()
    FIXED = auto()
    DUPLICATE = auto()
    # Answered, refused, withdrawn, or closed for a reason that the export does not give.
    CLOSED = auto()


# A status or a resolution begins with one of these, as in "Closed - no reply". Accents do not count.
_ENDINGS = {
    Ending.FIXED: "fixed, done, completed, implemented, behoben, fertig, corrigé, corrigée, terminé, "
    "terminée, corregido, corregida, hecho, listo, corrigido, concluído, concluída, corretto, fatto, gereed, "
    "gotowe, hotovo, исправлено, готово, 修正済み, 完了, 완료, 已修复, 完成",
    Ending.DUPLICATE: "duplicate, duplicated, dupe, merged, duplikat, doublon, duplicado, duplicada, "
    "duplicato, duplicaat, дубликат, 重複, 중복, 重复",
    Ending.CLOSED: "closed, auto closed, resolved, solved, complete, finished, canceled, cancelled, "
    "rejected, declined, withdrawn, archived, deleted, spam, invalid, obsolete, won't fix, wontfix, "
    "won't do, not planned, not a bug, cannot reproduce, worksforme, works as designed, geschlossen, "
    "erledigt, gelöst, fermé, fermée, clos, clôturé, résolu, résolue, annulé, cerrado, cerrada, resuelto, "
    "resuelta, finalizado, finalizada, cancelado, cancelada, fechado, fechada, resolvido, resolvida, chiuso, "
    "chiusa, risolto, risolta, gesloten, opgelost, zamknięte, rozwiązane, uzavřeno, vyřešeno, stängd, löst, "
    "lukket, løst, suljettu, ratkaistu, lezárva, megoldva, kapalı, çözüldü, закрыт, закрыта, закрыто, решен, "
    "решена, решено, クローズ, 解決済み, 닫힘, 해결됨, 已关闭, 已解决",
}
# A reopened ticket can keep its resolution and its date, so a status with one of these words overrules them.
_AT_WORK = (
    "open, opened, reopened, reopen, new, active, assigned, pending, waiting, awaiting, hold, snoozed, "
    "progress, working, investigating, escalated, review, triage, backlog, to do, todo, unresolved, "
    "unsolved, offen, neu, erneut, wiedereröffnet, ouvert, ouverte, rouvert, rouverte, en cours, abierto, "
    "abierta, reabierto, reabierta, aberto, aberta, reaberto, reaberta, aperto, riaperto, heropend"
)


def is_resolved(ticket: Ticket) -> bool:
    return ending(ticket) is not Ending.OPEN


def ending(ticket: Ticket) -> Ending:
    """An unknown word resolves nothing: to skip an open ticket is worse than to triage a closed one."""
    status, resolution = _words(ticket.status), _words(ticket.resolution)
    if any(word in status for word in _AT_WORK_WORDS):
        return Ending.OPEN
    said = _named(resolution) or _named(status)
    if not said and not _has_closing_date(ticket):
        return Ending.OPEN
    if ticket.duplicate_of or _words("duplicate") in status:
        return Ending.DUPLICATE
    if said is Ending.FIXED and resolution.strip() and not _named(resolution):
        # "Done" names only the column of a board, where the resolution says something else.
        return Ending.CLOSED
    return said or Ending.CLOSED


def _named(words: str) -> Ending | None:
    return next((each for each, names in _ENDING_WORDS.items() if words.startswith(names)), None)


def _has_closing_date(ticket: Ticket) -> bool:
    """Some trackers write a date long past where they mean none."""
    if ticket.resolved and ticket.created:
        return ticket.resolved.date() >= ticket.created.date()
    return bool(ticket.resolved)


def _words(text: str) -> str:
    """The words alone, each between spaces, so that only whole ones match."""
    return " " + "".join(f"{word} " for word in bare_words(text[:200]))


_ENDING_WORDS = {each: tuple(map(_words, names.split(", "))) for each, names in _ENDINGS.items()}
_AT_WORK_WORDS = tuple(map(_words, _AT_WORK.split(", ")))
