"""Facts from JSON data. A value stays with its object, and a list of objects is a table."""

import re
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from triage_swarm.gate.facts.fact import Fact, Place, Row, Table
from triage_swarm.gate.facts.values import name_in_words, value_in_words
from triage_swarm.gate.sentences import split_sentences
from triage_swarm.gate.spelling import plain_text

# A longer value is running text, and is read sentence by sentence.
LONGEST_VALUE = 160
LONGEST_NAME = 60
MOST_VALUES = 200_000
_ID_KEY = re.compile(r"(?:^| )(?:id|number|no|ref|reference|code|sku|key)$", re.I)
_NAME_KEY = re.compile(r"(?:^| )(?:name|title|label|plan|product|item)$", re.I)

Object = Mapping[Any, Any]


class TooManyValues(ValueError):
    """A few lines of YAML can stand for billions of values."""


class _Scope(NamedTuple):
    """What a value inherits from the objects around it."""

    place: Place
    group: int
    row: Row | None = None
    # The keys that lead from the row to the value.
    path: tuple[str, ...] = ()
    currency: str = ""


class DataReader:
    def __init__(self, groups: "count[int]") -> None:
        self._facts: list[Fact] = []
        self._groups = groups
        self._values = count()

    def read(self, data: Any, place: Place) -> list[Fact]:
        scope = _Scope(place, next(self._groups))
        if isinstance(data, Mapping) and not _is_keyed_table(data):
            self._table("", [data], [_own_id(data)], scope)
        else:
            self._value("", data, scope)
        return self._facts

    def _value(self, name: str, value: Any, scope: _Scope) -> None:
        if next(self._values) > MOST_VALUES:
            raise TooManyValues
        if isinstance(value, Mapping) and _is_keyed_table(value):
            self._table(name, list(value.values()), [(name_in_words(str(key)),) for key in value], scope)
        elif isinstance(value, Mapping) and value:
            self._fields(value, self._inside(name, scope))
        elif isinstance(value, list) and value and all(isinstance(item, Mapping) for item in value):
            self._table(name, value, _row_names(value), scope)
        elif isinstance(value, list) and not all(map(_is_short, value)):
            for item in value:
                self._value(name, item, scope)
        elif isinstance(value, list | Mapping):
            items = ", ".join(value_in_words(name, item, scope.currency)[1] for item in value)
            self._cell(name, f"{items} ({len(value)})" if len(value) > 2 else items or "none", scope)
        elif _is_short(value):
            self._cell(*value_in_words(name, value, scope.currency), scope)
        else:
            inside = self._inside(name, scope)
            for sentence in split_sentences(plain_text(str(value))):
                self._facts.append(Fact(sentence, inside.place, inside.group, scope.row, is_prose=True))

    def _inside(self, name: str, scope: _Scope) -> _Scope:
        step = (name,) if name else ()
        return scope._replace(place=scope.place + step, path=scope.path + step, group=next(self._groups))

    def _fields(self, fields: Object, scope: _Scope) -> None:
        named = (value for key, value in fields.items() if "currency" in str(key).lower())
        currency = next((value for value in named if isinstance(value, str)), scope.currency)
        for key, value in fields.items():
            self._value(name_in_words(str(key)), value, scope._replace(currency=currency))

    def _table(self, title: str, objects: Sequence[Object], names: Sequence[Place], scope: _Scope) -> None:
        table = Table(is_data=True)
        if len(objects) > 1:
            self._facts.append(
                Fact(
                    str(len(objects)), scope.place, scope.group, scope.row, f"number of {title or 'entries'}"
                )
            )
        for number, (fields, own_names) in enumerate(zip(objects, names, strict=True), 1):
            unnamed = f"no. {number}" if len(objects) > 1 else ""
            row = Row(table, own_names, ", ".join(own_names) or unnamed, scope.row)
            table.rows.append(row)
            place = (*scope.place, *filter(None, [title, row.label]))
            self._fields(fields, _Scope(place, next(self._groups), row, (), scope.currency))

    def _cell(self, name: str, value: str, scope: _Scope) -> None:
        column = " ".join((*scope.path, name))
        cell = Fact(plain_text(value, in_cell=True), scope.place, scope.group, scope.row, name, column)
        self._facts.append(cell)
        if scope.row:
            scope.row.cells[column] = cell


def _is_short(value: Any) -> bool:
    return not isinstance(value, list | Mapping) and len(str(value)) <= LONGEST_VALUE


def _is_keyed_table(fields: Object) -> bool:
    """Tell {"free": {...}, "pro": {...}}, in which each key names a row."""
    objects = list(fields.values())
    if len(objects) < 2 or not all(isinstance(each, Mapping) and each for each in objects):
        return False
    return all(2 * len(each.keys() & objects[0].keys()) > len(each) for each in objects)


def _row_names(objects: Sequence[Object]) -> list[tuple[str, ...]]:
    """Name each object by an id and a name that no other has or, failing those, by its first field."""
    telling = [key for key in objects[0] if _tells_apart([each.get(key) for each in objects])]
    ids = [key for key in telling if _ID_KEY.search(name_in_words(str(key)))]
    names = [key for key in telling if _NAME_KEY.search(name_in_words(str(key)))]
    first = [key for key in list(objects[0])[:1] if key in telling and isinstance(objects[0][key], str)]
    keys = dict.fromkeys([*(ids[:1] or first), *names[:1]])
    return [tuple(value_in_words("", each[key])[1] for key in keys) for each in objects]


def _own_id(fields: Object) -> tuple[str, ...]:
    """A lone object needs a name too, to keep it apart from another tool's result."""
    short = {key: value for key, value in list(fields.items())[:3] if _tells_apart([value])}
    ids = [value for key, value in short.items() if _ID_KEY.search(name_in_words(str(key)))]
    return tuple(map(str, ids[:1]))


def _tells_apart(values: Sequence[Any]) -> bool:
    usable = all(type(value) in (str, int) and 0 < len(str(value)) <= LONGEST_NAME for value in values)
    return usable and len(set(values)) == len(values)
