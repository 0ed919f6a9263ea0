import csv
import datetime as dt
import io
import json
from contextlib import suppress

import pytest
from babel.dates import format_datetime
from hypothesis import given
from hypothesis import strategies as st

from triage_swarm.errors import UserError
from triage_swarm.evidence.exports import dates as date_module
from triage_swarm.evidence.exports import read_export, rows


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("exports") / "inbox.csv"

    def read(text, **options):
        path.write_bytes(text.encode())
        return read_export(path, **options)

    return read


def dates(export):
    return [ticket.created.astimezone(dt.UTC).strftime("%Y-%m-%d %H:%M") for ticket in export.tickets]


@pytest.mark.parametrize(
    "text",
    [
        "ID;TITLE;Body\r\n1;A;B\r\n",
        "id\ttitle\tbody\n1\tA\tB",
        "\ufeffsep=;\nid;title;body\r1;A;B\r",
        "Summary\nTickets, March\n\nid,title,body\n,,\n1,A,B\n\nid,title,body\n",
        ' id , title , body ,\n1.0, "A", B ,\n',
        '{"data": {"tickets": [{"ID": 1, "Title": "A", "Body": "B"}]}}',
        '{"id": 1, "title": "A", "body": "B", "items": [{"sku": 4}]}',
    ],
)
def test_other_spellings_of_one_file(read, text):
    export = read(text)
    assert [(t.id, t.title, t.body) for t in export.tickets] == [("1", "A", "B")]
    assert not export.skipped


def test_repeated_and_missing_ids_lose_nothing(read):
    export = read("id,title\n1,A\n1,B\n1,A\n,C\n1,D\n")
    assert [t.id for t in export.tickets] == ["1", "1~2", "inbox-row-4", "1~3"]
    assert export.skipped == [(4, "repeats 1 of line 2 exactly")]
    assert any(note.startswith("lines 3, 6:") for note in export.notes)


def test_ragged_rows_are_kept_when_that_is_safe(read):
    export = read('id,title,body\n1,A\n2,B,one,two\n3,"Export" fails,C\n')
    assert [t.body for t in export.tickets] == ["", "one,two", "C"]
    assert len([note for note in export.notes if "cells than columns" in note]) == 2


def test_a_shifted_row_cannot_move_a_private_note_into_the_body(read):
    export = read("id,title,internal note,body\n1,A,rude, really,B\n")
    assert not export.tickets
    assert export.skipped[0].line == 2


def test_a_damaged_json_line_costs_only_itself(read):
    export = read('{"id": 1, "title": "A"}\n{"id": 2, "ti\n7\n{"id": 3, "title": "C"}\n')
    assert [t.id for t in export.tickets] == ["1", "3"]
    assert [row.line for row in export.skipped] == [2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('id,title\n1,"A\n2,B\n3,"C"\n', "line 2 opens a quote"),
        ('id,title\n1,A\n2,"B\nand', "line 3 opens a quote"),
        ('[{"id": 1, "title": "A"},\n', "cut short"),
        ('[{"id": 1,\n title: "A"}]', "line 2 is not valid JSON"),
        ('{"a":' * 5000, "nested too deeply"),
        ("Nr;Betreff\n1;A\n", "--column title=NAME.*Nr, Betreff"),
        ("id,title,created\n1,A,01/02/2026\n", "'01/02/2026' on line 2.*--date-order"),
        ("title,created\nA,13/02/2026\nB,02/13/2026\nC,01/02/2026\n", "line 2 is dmy; .* line 3 is mdy"),
        ("title,created\nA,24-03-15\n", "dmy for 2015-03-24 or ymd for 2024-03-15"),
        ("title,created\nA,24/03/15 10:00\nB,24/03/16 10:00\n", "line 2 is ambiguous"),
        ("title,created\nA,24. 3. 15.\n", "line 2 is ambiguous"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_names_its_cause(read, text, message):
    with pytest.raises(UserError, match=f"inbox.csv: .*{message}"):
        read(text)


def test_an_empty_file_is_a_failed_export_but_an_empty_list_is_not(read):
    with pytest.raises(UserError, match="is empty"):
        read("\n")
    for text in ("[]", '{"tickets": []}', "id,title\n"):
        assert read(text).notes == ["this export has no tickets"]


def test_columns_can_be_named(read):
    export = read("Nr;Betreff;title\n1;A;Dr\n", columns={"id": "nr", "title": "Betreff"})
    assert (export.tickets[0].title, export.mapping) == ("A", {"id": "Nr", "title": "Betreff"})
    with pytest.raises(UserError, match="no column 'Text'"):
        read("id,title\n1,A\n", columns={"body": "Text"})
    with pytest.raises(UserError, match="no field 'colour'"):
        read("id,title\n1,A\n", columns={"colour": "id"})


def test_one_date_settles_the_order_of_all(read):
    text = "title,created\nA,01/02/2026 9:30 PM\nB,{}\n"
    assert dates(read(text.format("13/02/2026")))[0] == "2026-02-01 21:30"
    assert dates(read(text.format("02/13/2026")))[0] == "2026-01-02 21:30"
    assert dates(read(text.format("2026-03-04"), date_order="dmy")) == [
        "2026-02-01 21:30",
        "2026-03-04 00:00",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "2026/03/04 12:00",
        "4.3.2026 12:00",
        "4 March 2026 13:00 CET",
        "04-Mar-26 12:00",
        "04.03.26 12:00",
        "4. 3. 2026 12:00",
        "2026. 03. 04. 12:00",
        "2026. 3. 4. 오후 12:00",
        "2026年3月4日 下午12:00",
        "04/Mrz/26 12:00 PM",
        "4. März 2026 12:00",
        "4. Ma\u0308rz 2026 12:00",
        "04/mar./26 12:00 p. m.",
        "04/3月/26 12:00 午後",
        "46085.5",
        "1772625600000",
    ],
)
def test_date_spellings(read, text):
    assert dates(read(f"title,created\nA,{text}\n")) == ["2026-03-04 12:00"]


def test_a_year_of_two_digits_is_settled_by_the_file_or_the_user(read, monkeypatch):
    monkeypatch.setattr(date_module, "_latest_year", lambda: 2026)
    text = "title,created\nA,24-03-15\nB,{}\n"
    with pytest.raises(UserError, match="ambiguous"):
        read(text.format("24-03-31"))
    assert dates(read(text.format("31-03-15")))[0] == "2015-03-24 00:00"
    assert dates(read(text.format("24-03-16"), date_order="ymd"))[0] == "2024-03-15 00:00"
    assert dates(read(text.format("24-03-16"), date_order="dmy"))[0] == "2015-03-24 00:00"
    assert dates(read("title,created\nA,3/15/24\n")) == ["2024-03-15 00:00"]


@given(
    st.lists(st.dates(dt.date(2000, 1, 1), dt.date(2025, 12, 31)), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%y", "%m/%d/%y", "%y/%m/%d", "%y-%m-%d", "%d-%m-%Y", "%m/%d/%Y", "%d.%m.%y"]),
)
def test_numeric_dates_are_read_rightly_or_asked_about(read, days, form):
    try:
        export = read("title,created\n" + "".join(f"A,{day:{form}}\n" for day in days))
    except UserError as error:
        assert "--date-order" in str(error)
    else:
        assert [ticket.created.date() for ticket in export.tickets] == days


@pytest.mark.parametrize(
    "locale", ["cs", "da", "de", "es", "fr", "it", "ja", "ko", "nl", "pl", "pt", "ru", "sv", "tr", "zh"]
)
def test_jiras_dates_in_other_languages(read, locale):
    moments = [dt.datetime(2025, month, 7, 2 * month - 1, 6, tzinfo=dt.UTC) for month in range(1, 13)]
    written = [format_datetime(moment, "dd/MMM/yy h:mm a", locale=locale) for moment in moments]
    export = read("title,created\n" + "".join(f"A,{text}\n" for text in written))
    assert [ticket.created for ticket in export.tickets] == moments


@pytest.mark.parametrize("text", ["soon", "12:30", "March", "2026", "31/31/2026"])
def test_what_is_no_date_is_left_empty_and_reported(read, text):
    export = read(f"id,title,created\n1,A,{text}\n")
    assert export.tickets[0].created is None
    assert "line 2: 'created' is not a date; left empty" in export.notes


def test_too_many_rows_are_refused(read, monkeypatch):
    monkeypatch.setattr(rows, "MAX_TICKETS", 2)
    assert len(read("title\nA\nB\n").tickets) == 2
    with pytest.raises(UserError, match="limit of 2 rows"):
        read("title\nA\nB\nC\n")


@given(st.lists(st.text('ab é,;|\t"\n'), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_what_a_csv_writer_wrote_is_read_back(read, bodies, separator):
    file = io.StringIO()
    records = [("id", "body", "title"), *((number, body, "A") for number, body in enumerate(bodies))]
    csv.writer(file, delimiter=separator).writerows(records)
    assert [t.body for t in read(file.getvalue()).tickets] == [body.strip() for body in bodies]


KEYS = st.sampled_from(
    [
        "id",
        "title",
        "body",
        "created",
        "fields",
        "comments",
        "public",
        "issuelinks",
        "type",
        "name",
        "tickets",
    ]
)
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=8) | st.just("doc"),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=5),
)


@given(st.lists(st.dictionaries(KEYS.filter(lambda key: key != "tickets"), JSON), max_size=4))
def test_every_json_row_is_a_ticket_or_reported(read, items):
    export = read(json.dumps([{"id": 1, "title": "A"}, *({"title": "B", **item} for item in items)]))
    assert len({t.id for t in export.tickets}) + len(export.skipped) == len(items) + 1


@given(JSON.map(json.dumps) | st.text('1a,;"\n/ :').map("id,title,created\n".__add__))
def test_any_file_is_read_or_refused_cleanly(read, text):
    with suppress(UserError):
        assert all(t.id and (not t.created or t.created.tzinfo) for t in read(text).tickets)


@pytest.mark.parametrize(
    "row", ["Total,,2", "TOTAL,2,", ",Grand total,2.5", "Total: 2 tickets,,", "Summe,,2"]
)
def test_a_row_of_totals_is_no_ticket(read, row):
    export = read(f"id,title,hours\n1,A,1\n{row}\n")
    assert [ticket.id for ticket in export.tickets] == ["1"]
    assert export.skipped == [(3, "a row of totals, not a ticket")]


@pytest.mark.parametrize(
    "text",
    [
        "id,title\n7,Total",
        "id,title\n,Total is wrong",
        "id,title\nSUM-7,404",
        "title,body\nTotal,It is 3 too high",
        "title\nTotal",
    ],
)
def test_a_ticket_about_a_total_is_kept(read, text):
    assert len(read(text).tickets) == 1
