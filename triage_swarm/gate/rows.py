"""What code settles about tables: which row a statement means, and what holds across all rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from triage_swarm.gate.amounts import Amount
from triage_swarm.gate.dates import Days
from triage_swarm.gate.facts import Fact, Row, Table
from triage_swarm.gate.facts.values import NO_VALUE
from triage_swarm.gate.figures import find_figures
from triage_swarm.gate.statements import Statement, refers_back
from triage_swarm.gate.words import stems, words

MOST_ROWS_LISTED = 8
MOST_SUBJECTS = 3
_MISSING = ("not given", "none", NO_VALUE)
_NUMBER = re.compile(r"\d[\d,.]*")
_TWO_THINGS = re.compile(r"\b(?:both|n?either)\b", re.I)
# If one of these is missed, the judge sees a single row, finds no support for "only", and blocks.
_ACROSS_ROWS = re.compile(
    r"\b(?:only|all|every\w*|\w+ever|each(?! (?:day|night|week|month|year|time|way))|both|n?either|none"
    r"|any\w*|no (?:\w+ )?(?:plan|one)s?|others?|else|except|than|same|more|less|fewer|most|least|best|worst"
    r"|total|combined|together|while|where(?:as)?|unlike|instead|sav\w+|upgrad\w+|need to be|last|first"
    r"|next|recent\w*|two|three|four|five|six|seven|eight|nine|ten|(?-i:[a-z]{2,}[^\Wu]est))\b",
    re.I,
)


def compares_rows(text: str) -> bool:
    return bool(_ACROSS_ROWS.search(text))


def focus_on_rows(statement: Statement, facts: list[Fact], question: str) -> tuple[Statement, list[Fact]]:
    """Keep to the rows that a statement names or describes or, failing that, those that the last one did."""
    rows = list(dict.fromkeys(row for fact in facts if fact.row for row in fact.row.with_parents()))
    compares = compares_rows(statement.text)
    if named := named_rows(statement.text, rows):
        also = described_rows(statement.text, rows) if compares else []
        return statement, without_other_rows(facts, [*named, *also])
    # "The pro plan" or "order 117" may name a row, or may not. The judge is then shown every row that fits.
    said = set(words(statement.text))
    if any(name.lower() in said for row in rows for name in row.names):
        return statement, facts
    rows = [row for row in rows if len(row.table.rows) > 1]
    subject: list[Row] = []
    source = ""
    for source in statement.earlier:
        subject = list(dict.fromkeys([*subject, *(named_rows(source, rows) or described_rows(source, rows))]))
        if len(subject) >= (2 if _TWO_THINGS.search(statement.text) else 1):
            break
    if 0 < len(subject) <= MOST_SUBJECTS:
        labels = ", ".join(row.label for row in subject if row.label not in statement.context)
        statement = statement._replace(context="; ".join(filter(None, [labels, statement.context])))
    described = described_rows(statement.text, rows)
    # A user on one plan may be told of another, so a row named only in the question narrows nothing.
    goes_on = subject and source != question and (refers_back(statement.text) or not compares)
    if goes_on or (described and not compares):
        return statement, without_other_rows(facts, [*subject, *described])
    return statement, facts


def described_rows(text: str, rows: Iterable[Row]) -> list[Row]:
    """Return the objects that best fit a description such as "your February rental" or "the van"."""
    said, found = stems(text), []
    for table in dict.fromkeys(row.table for row in rows if row.table.is_data):
        shared = {row: frozenset(each for each in row.telling_values if each <= said) for row in table.rows}
        distinct = set(shared.values())
        # A row fits best unless another shares the same values with the text, and more.
        best = {values for values in distinct if not any(values < other for other in distinct)}
        if len(distinct) > 1:
            found += [row for row, values in shared.items() if values in best]
    return found


def named_rows(text: str, rows: Iterable[Row]) -> list[Row]:
    """Return the rows whose name the text spells out. "Pro Plus" does not name "Pro"."""
    named: dict[str, list[Row]] = defaultdict(list)
    lower_case = text.lower()
    for row in rows:
        for name in map(_short, row.names):
            if name.lower() in lower_case and _can_be_recognised(name):
                named[name].append(row)
    found = []
    for name in sorted(named, key=len, reverse=True):
        # Only its capital tells the plan Free from "free shipping".
        flags = re.NOFLAG if name.isalpha() else re.IGNORECASE
        text, times = re.subn(rf"(?<![\w$£€.-]){re.escape(name)}(?![\w+]|[-.']\w\w)", " ", text, flags=flags)
        if times:
            found += named[name]
    return list(dict.fromkeys(found))


def without_other_rows(facts: Sequence[Fact], named: Sequence[Row]) -> list[Fact]:
    """A statement about order B-2003 can draw nothing from the orders beside it."""
    wanted = {row for each in named for row in each.with_parents()}
    narrowed = {row.table for row in named}
    # Two lone objects with the same fields, from two calls of one tool, are neighbours too.
    lone_shapes = {tuple(row.cells) for row in named if len(row.table.rows) == 1}

    def is_another(row: Row) -> bool:
        is_lone = len(row.table.rows) == 1
        return row not in wanted and (row.table in narrowed or (is_lone and tuple(row.cells) in lone_shapes))

    return [fact for fact in facts if not (fact.row and any(map(is_another, fact.row.with_parents())))]


def across_rows(table: Table, column: str) -> str:
    """Write out a column so that "only", "all", "cheapest", a count or a total can be read off."""
    holders: dict[str, list[str]] = defaultdict(list)
    for row in table.rows:
        holders[row.cells[column].value if column in row.cells else "not given"].append(row.label)
    order, ranks, can_be_added = _in_order([value for value in holders if value not in _MISSING])
    values = [*order, *(value for value in holders if value not in order)]
    if len(values) > MOST_ROWS_LISTED:
        values = list(ranks) or sorted(holders, key=lambda value: -len(holders[value]))[:MOST_ROWS_LISTED]
    said = []
    for value in values:
        # "yes" is not the only one where another row has "yes (as an add-on)".
        is_alone = len(holders[value]) == 1 and not any(
            _short(other) == _short(value) for other in holders if other != value
        )
        count = "the only one" if is_alone else len(holders[value])
        names = f"{', '.join(holders[value][:MOST_ROWS_LISTED])} ({ranks.get(value, '')}{count})"
        said.append(f"{value} for {names if len(holders) > 1 else 'every one'}")
    if can_be_added:
        total = sum(find_figures(value).amounts[0].value * len(holders[value]) for value in order)
        said.append("sum " + _NUMBER.sub(f"{total:,.2f}".removesuffix(".00"), order[0], count=1))
    return f"Across all {len(table.rows)}, {column}: {'; '.join(said)}."


def _in_order(values: Sequence[str]) -> tuple[list[str], dict[str, str], bool]:
    """Return the values in order, names for the two ends, and whether they can be added up.

    Nothing is ranked unless everything can be: "Unlimited" or "$90 a year" upsets a column of prices.
    """
    if len(values) < 2:
        return [], {}, False
    days = {value: day for value in values if (day := _sole_day(value))}
    if len(days) == len(values):
        order = sorted(days, key=days.__getitem__)
        return order, {order[0]: "earliest, ", order[-1]: "latest, "}, False
    amounts = {value: amount for value in values if (amount := _sole_amount(value))}
    kinds = {
        (amount.measure, value[: amount.start], _short(value[amount.end :]))
        for value, amount in amounts.items()
    }
    if len(amounts) != len(values) or len(kinds) != 1:
        return [], {}, False
    order = sorted(amounts, key=lambda value: amounts[value].value * amounts[value].size)
    are_plain = len({_NUMBER.sub("", value) for value in values}) == 1 and " " not in order[0]
    return order, {order[0]: "lowest, ", order[-1]: "highest, "}, are_plain


def _sole_amount(value: str) -> Amount | None:
    figures = find_figures(_short(value))
    return figures.amounts[0] if len(figures.amounts) == 1 and not figures.dates else None


def _sole_day(value: str) -> Days | None:
    dates = find_figures(value).dates
    if len(dates) == 1 and len(dates[0].readings) == 1 and not value.isdigit():
        return dates[0].readings[0]
    return None


def _short(name: str) -> str:
    return re.sub(r" \(.*\)$", "", name).rstrip("*†")


def _can_be_recognised(name: str) -> bool:
    """A small number or a common word turns up in statements that are about something else."""
    if name.isdigit():
        return len(name) > 3
    is_a_common_word = name.isalpha() and (name.islower() or name in ("A", "I"))
    return any(map(str.isalpha, name)) and not is_a_common_word
