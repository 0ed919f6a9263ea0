import datetime as dt
from contextlib import suppress
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from triage_swarm.errors import UserError
from triage_swarm.evidence.exports import read_export, xlsx_rows
from triage_swarm.report.queue_csv import COLUMNS

HEADER = ["Number", "Short description", "Description", "Opened", "Version"]
OPENED = dt.datetime(2026, 2, 1, 9, 30)


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("workbooks") / "inbox.xlsx"


def test_cells_are_read_as_the_sheet_shows_them(path):
    book = workbook(Cases=[["Open cases"], [], HEADER, [1026, "A", "One_x000D_\nTwo", OPENED, 2.1], [7, "B"]])
    book["Cases"]["A4"].number_format = "00000000"
    book["Cases"]["E4"].number_format = "0.00"
    book.save(path)
    export = read_export(path)
    first, second = export.tickets
    assert (first.id, first.body, first.versions, first.line) == ("00001026", "One\nTwo", ("2.10",), 4)
    assert (first.created, second.id) == (OPENED.replace(tzinfo=dt.UTC), "7")
    assert not export.notes


def test_every_sheet_is_read_or_named(path):
    book = workbook(
        About=[["Exported today"]], One=[HEADER, [1, "A"]], Two=[HEADER, [2, "B"]], Old=[HEADER, [3, "C"]]
    )
    book["Old"].sheet_state = "hidden"
    book.save(path)
    export = read_export(path)
    assert [ticket.id for ticket in export.tickets] == ["1", "2"]
    assert [note.split("'")[1] for note in export.notes if "sheet" in note] == ["About", "Old"]


def test_a_sheet_that_understates_its_size_loses_no_row(path):
    workbook(Cases=[HEADER, [1, "A"], [2, "B"]]).save(path)
    with ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert b'ref="A1:E3"' in parts["xl/worksheets/sheet1.xml"]
    with ZipFile(path, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data.replace(b'ref="A1:E3"', b'ref="A1"'))
    assert [ticket.title for ticket in read_export(path).tickets] == ["A", "B"]


@pytest.mark.parametrize(("rows", "message"), [([], "is empty"), ([COLUMNS], "triage-swarm wrote")])
def test_a_workbook_that_is_no_export_is_refused(path, rows, message):
    workbook(Sheet=rows).save(path)
    with pytest.raises(UserError, match=f"inbox.xlsx: .*{message}"):
        read_export(path)


def test_trouble_is_named(path, monkeypatch):
    with pytest.raises(UserError, match="absent.xlsx: it cannot be read"):
        read_export(path.with_stem("absent"))
    path.write_text("id,title\n1,A\n")
    with pytest.raises(UserError, match="no workbook"):
        read_export(path)
    workbook(Cases=[HEADER, [1, "A" * 30_000]]).save(path)
    monkeypatch.setattr(xlsx_rows, "MAX_BYTES", 30_000)
    with pytest.raises(UserError, match="over the limit"):
        read_export(path)


@given(st.integers(0, 4000), st.binary(min_size=1, max_size=4))
def test_a_damaged_workbook_is_read_rightly_or_refused(path, position, noise):
    workbook(Cases=[HEADER, [1, "A"]]).save(path)
    data = path.read_bytes()
    path.write_bytes(data[:position] + noise + data[position + len(noise) :])
    with suppress(UserError):
        assert [ticket.title for ticket in read_export(path).tickets] == ["A"]
