"""Tell from their names which of a tracker's priorities is the most urgent."""

import re
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from triage_swarm.evidence.letters import bare_words


class Level(IntEnum):
    BLOCKER = 0
    CRITICAL = 1
    HIGH = 2
    NORMAL = 3
    LOW = 4
    LOWEST = 5
    UNSET = 6


# Trackers disagree on the order within a level, such as of Critical and Urgent. Accents do not count.
_NAMES = {
    Level.BLOCKER: "blocker, blocking, immediate, emergency, showstopper, show stopper, unbreak now, sofort, "
    "bloquant, bloquante, immédiat, immédiate, bloqueante, bloqueador, bloqueadora, inmediata, imediata, "
    "bloccante, блокирующий, немедленный",
    Level.CRITICAL: "critical, urgent, highest, very high, kritisch, dringend, höchste, sehr hoch, critique, "
    "urgente, la plus haute, la plus élevée, très haute, crítica, crítico, muy alta, más alta, la más alta, "
    "muito alta, mais alta, altíssima, massima, hoogste, kritiek, krytyczny, pilny, najwyższy, kritisk, "
    "högsta, критический, срочный, наивысший, 最高, 緊急, 紧急, 긴급, 가장 높음",
    Level.HIGH: "high, major, priority, hoch, schwer, haute, haut, élevée, élevé, majeur, majeure, alta, "
    "alto, mayor, hoog, wysoki, hög, høj, høy, korkea, vysoká, yüksek, высокий, 高, 높음",
    Level.NORMAL: "medium, normal, moderate, standard, mittel, moyenne, moyen, normale, media, medio, "
    "normaal, gemiddeld, średni, normalny, medel, middel, middels, normaali, střední, orta, средний, "
    "обычный, нормальный, 中, 通常, 普通, 보통",
    Level.LOW: "low, minor, not priority, niedrig, gering, basse, bas, faible, mineur, mineure, baja, bajo, "
    "menor, baixa, baixo, bassa, laag, niski, låg, lav, matala, nízká, düşük, низкий, 低, 낮음",
    Level.LOWEST: "lowest, very low, trivial, planning, enhancement, wishlist, niedrigste, sehr niedrig, "
    "la plus basse, très basse, muy baja, más baja, la más baja, muito baixa, mais baixa, baixíssima, "
    "minima, laagste, najniższy, lägsta, самый низкий, 最低, 가장 낮음",
    Level.UNSET: "none, no priority, not set, unset, undefined, unprioritized, not prioritized, untriaged, "
    "needs triage, keine, aucune, ninguna, nenhuma",
}
# By custom, P1 and Sev 1 are above P2 and Sev 2. A bare 1 may be either end.
_CODE = re.compile(r"\b(?:p|prio|priority|s|sev|severity)[ _-]?\d")


class _Priority(NamedTuple):
    name: str
    level: Level | None
    number: int | None
    is_code: bool


def most_urgent_first(names: Sequence[str]) -> list[str] | None:
    """Return `names` in order, or None if they do not show it."""
    priorities = [_read(name) for name in sorted(names)]
    unset = [each for each in priorities if each.level is Level.UNSET]
    others = [each for each in priorities if each.level is not Level.UNSET]
    ordered = _by_number(others) or _by_level(others)
    if others and not ordered:
        return None
    return [each.name for each in ordered + unset]


def is_routine(name: str) -> bool:
    """Whether the name says that a ticket is no more urgent than most."""
    priority = _read(name)
    if priority.level is not None:
        return priority.level >= Level.NORMAL
    return priority.is_code and (priority.number or 0) >= Level.NORMAL


def _by_number(priorities: list[_Priority]) -> list[_Priority]:
    """Numbers give the order, if the words beside them show which way it runs."""
    numbered = {each.number: each for each in priorities if each.number is not None}
    if len(numbered) < len(priorities):
        return []
    rising = [numbered[number] for number in sorted(numbered)]
    levels = [each.level for each in rising if each.level is not None]
    if len(set(levels)) < 2:
        return rising if all(each.is_code for each in rising) else []
    if levels == sorted(levels):
        return rising
    return rising[::-1] if levels == sorted(levels, reverse=True) else []


def _by_level(priorities: list[_Priority]) -> list[_Priority]:
    """Words give the order, if all are known and one is above the rest."""
    levels = {each: each.level for each in priorities if each.level is not None}
    if not levels or len(levels) < len(priorities):
        return []
    has_one_top = list(levels.values()).count(min(levels.values())) == 1
    return sorted(levels, key=levels.__getitem__) if has_one_top else []


def _read(name: str) -> _Priority:
    text = name.casefold()
    number = re.search(r"\d{1,9}", text)
    words = _words(_CODE.sub("", text))
    level = _LEVELS.get(words, _LEVELS.get(words.removeprefix("priority ").removesuffix(" priority")))
    return _Priority(name, level, int(number[0]) if number else None, bool(_CODE.search(text)))


def _words(text: str) -> str:
    return " ".join(bare_words(text))


_LEVELS = {_words(name): level for level, names in _NAMES.items() for name in names.split(", ")}
