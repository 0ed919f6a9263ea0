import datetime as dt
import json

import pytest

from triage_swarm.evidence.exports import read_export


def utc(*parts):
    return dt.datetime(*parts, tzinfo=dt.UTC)


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "export"
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1), "utf-8")
        return read_export(path)

    return read


@pytest.mark.parametrize("second", ["Fix Version/s", "Fix Version/s.1"])
def test_jira_csv_keeps_repeated_columns_and_leaves_comments_out(read, second):
    export = read(
        f"Summary,Issue id,Issue key,Created,Fix Version/s,{second},Component/s,Description,Comment,"
        "Outward issue link (Duplicate),Inward issue link (Duplicate)\n"
        'Slow sync,9001,APP-7,03/Oct/26 3:00 PM,1.2,2.0,Sync,"One\nTwo",1/1/26;ann;secret,APP-3,APP-9\n'
        "Other,9002,APP-8,30/Sep/21 17:20,,,,,,,\n"
    )
    first, other = export.tickets
    assert (first.id, first.body, first.created) == ("APP-7", "One\nTwo", utc(2026, 10, 3, 15))
    assert (first.fix_versions, first.queues, first.duplicate_of) == (("1.2", "2.0"), ("Sync",), ("APP-3",))
    assert (other.line, other.created) == (4, utc(2021, 9, 30, 17, 20))
    assert export.mapping["id"] == "Issue key"


def test_jira_json(read):
    paragraphs = [{"type": "paragraph", "content": [{"type": "text", "text": t}]} for t in ("One", "Two")]
    fields = {
        "summary": "Slow sync",
        "description": {"type": "doc", "content": paragraphs},
        "created": "2018-05-01T17:05:18.000+0200",
        "priority": {"id": "2", "name": "High"},
        "components": [{"name": "Sync"}, {"name": "iOS"}],
        "fixVersions": [{"name": "1.0", "released": True}, {"name": "2.0", "released": False}],
        "issuelinks": [
            {"type": {"name": "Duplicate"}, "outwardIssue": {"key": "APP-3"}},
            {"type": {"name": "Duplicate"}, "inwardIssue": {"key": "APP-9"}},
            {"type": {"name": "Relates"}, "outwardIssue": {"key": "APP-4"}},
        ],
        "comment": {"comments": [{"body": "secret"}]},
    }
    export = read({"total": 2, "issues": [{"id": "1", "key": "APP-7", "fields": fields}, {"key": "APP-8"}]})
    (ticket,) = export.tickets
    assert (ticket.id, ticket.body, ticket.priority) == ("APP-7", "One\nTwo", "High")
    assert (ticket.created, ticket.line) == (utc(2018, 5, 1, 15, 5, 18), 4)
    assert (ticket.queues, ticket.duplicate_of) == (("Sync", "iOS"), ("APP-3",))
    assert (ticket.fix_versions, ticket.unreleased_versions) == (("1.0", "2.0"), ("2.0",))
    assert "APP-8" in export.skipped[0].reason


def test_github_pages_use_the_number_and_skip_pull_requests(read):
    issue = {"id": 991, "number": 5, "title": "A", "body": None, "labels": [{"name": "bug"}], "comments": 2}
    pull = {"id": 992, "number": 6, "title": "B", "pull_request": {}}
    from_gh = {"id": "I_kw", "number": 7, "title": "C", "milestone": {"title": "v2"}}
    export = read(json.dumps([issue, pull]) + json.dumps([from_gh]))
    assert [(t.id, t.labels, t.fix_versions) for t in export.tickets] == [
        ("5", ("bug",), ()),
        ("7", (), ("v2",)),
    ]
    assert export.skipped == [(1, "#6 is a pull request, not a ticket")]


def test_zendesk_csv_has_no_bodies_and_says_so(read):
    export = read('Summation column,Id,Group,Subject,Priority\n1,41,"Billing, EU",Refund,-\n')
    assert [(t.id, t.queues, t.priority) for t in export.tickets] == [("41", ("Billing, EU",), "")]
    assert "no bodies" in export.notes[0]


def test_zendesk_private_notes_never_reach_a_ticket(read):
    secret, public = {"body": "secret", "public": False}, {"body": "It broke", "public": True}
    rows = [
        {"id": 1, "subject": "A", "comments": [public, secret]},
        {"id": 2, "subject": "B", "description": "secret", "comments": [secret, public]},
        {"id": 3, "subject": "C", "description": "secret", "is_public": False, "problem_id": 1},
        {"id": 4, "description": "secret", "comments": [secret], "status": "new"},
    ]
    tickets = read("\n".join(map(json.dumps, rows))).tickets
    assert [(t.line, t.body) for t in tickets] == [(1, "It broke"), (2, "It broke"), (3, ""), (4, "")]
    assert tickets[2].duplicate_of == ("1",)
    assert "secret" not in repr(tickets)


def test_freshdesk_numbers_and_html(read):
    body = "<div>Can&#39;t <b>pay</b><br>a &lt;b&gt; tag<script>x()</script></div>"
    row = {"id": 3, "subject": "A", "description": body, "priority": 4, "status": 2, "due_by": None}
    (ticket,) = read([row]).tickets
    assert (ticket.body, ticket.priority, ticket.status) == ("Can't pay\na <b> tag", "Urgent", "Open")


def test_linear_counts_priorities_the_other_way(read):
    (ticket,) = read(
        "ID,Team,Title,Priority,Labels,Cycle Number,Created,Duplicate of\n"
        'ENG-2,Core,\'=SUM fails,1,"a, b",4,Tue Jan 07 2025 10:00:00 GMT+0100 (Central European Time),ENG-1\n'
    ).tickets
    assert (ticket.title, ticket.priority, ticket.labels) == ("=SUM fails", "Urgent", ("a", "b"))
    assert (ticket.created, ticket.queues) == (utc(2025, 1, 7, 9), ("Core",))


def test_numbered_priorities_of_an_unknown_tracker_are_not_guessed(read):
    export = read("id,title,body,priority\n1,A,B,1\n")
    assert export.tickets[0].priority == "1"
    assert any("left as numbers" in note for note in export.notes)


def test_bugzilla(read):
    bug = {"id": 8, "summary": "A", "component": "Mail", "dupe_of": 2, "priority": "--", "version": "2.5"}
    (ticket,) = read({"bugs": [bug], "faults": []}).tickets
    assert (ticket.queues, ticket.duplicate_of, ticket.priority) == (("Mail",), ("2",), "")
    assert read('"Bug ID","Product","Summary"\n12,Mail,B\n').tickets[0].id == "12"


def test_intercom(read):
    parts = {"conversation_parts": [{"part_type": "note", "body": "secret"}]}
    row = {"id": "5", "created_at": 1700000000, "source": {"body": "<p>Hi</p>"}, "conversation_parts": parts}
    (ticket,) = read({"conversations": [row]}).tickets
    assert (ticket.title, ticket.body, ticket.created) == ("Hi", "Hi", utc(2023, 11, 14, 22, 13, 20))


@pytest.mark.parametrize(
    "body",
    ["If a < b and c > d", "Use `<p>x</p>` here", "<Alloy><View/></Alloy>", "The <br> tag is shown as text"],
)
def test_a_body_that_only_quotes_markup_is_kept(read, body):
    assert read([{"id": 1, "title": "A", "body": body}]).tickets[0].body == body


LAYOUTS = {
    "jira, German": "Zusammenfassung;Vorgangsschlüssel;Vorgangs-ID;Status;Erstellt;Beschreibung\n"
    "No sync;7;10011;New;05/Jan/26 10:00 AM;It stops.",
    "jira, French": "Résumé,Clé de ticket,ID de ticket,État,Création,Description\n"
    "No sync,7,10011,New,05/janv./26 10:00 AM,It stops.",
    "jira, Spanish": "Clave de incidencia,ID de la incidencia,Resumen,Estado,Creada,Descripción\n"
    "7,10011,No sync,New,05/ene/26 10:00 AM,It stops.",
    "jira, Portuguese": "Resumo,Chave da item,Status,Criado,Descrição\n"
    "No sync,7,New,05/jan/26 10:00,It stops.",
    "jira, Russian": "Тема,Ключ проблемы,Статус,Создано,Описание\nNo sync,7,New,05/янв/26 10:00,It stops.",
    "jira, Japanese": "課題キー,要約,ステータス,作成日,説明\n7,No sync,New,2026/01/05 10:00,It stops.",
    "jira, custom fields": "Custom field (Title),Summary,Key,Status,Created,Description,Custom field (Ref)\n"
    "Accountant,No sync,7,New,2026-01-05 10:00,It stops.,555",
    "servicenow": "Number,Opened,Short description,Description,State,Work notes\n"
    "7,2026-01-05 10:00:00,No sync,It stops.,New,secret",
    "servicenow, API": '{"result": [{"number": "7", "short_description": "No sync", "state": "1", '
    '"description": "It stops.", "opened_at": "2026-01-05 10:00:00", "caller_id": {"value": "a1"}}]}',
    "servicenow, both values": '{"result": [{"number": {"display_value": "7", "value": "7"}, '
    '"short_description": {"value": "No sync"}, "description": {"value": "It stops."}, '
    '"state": {"display_value": "New", "value": "10"}, '
    '"opened_at": {"display_value": "05/01/2026 11:00:00", "value": "2026-01-05 10:00:00"}}]}',
    "hubspot": "Record ID,Ticket name,Pipeline,Ticket status,Create date,Ticket description\n"
    "7,No sync,Support,New,2026-01-05 10:00,It stops.",
    "hubspot, API": '{"results": [{"id": "7", "properties": {"subject": "No sync", "content": "It stops.", '
    '"hs_pipeline_stage": "1", "createdate": "2026-01-05T10:00:00Z"}}], "paging": {"next": {}}}',
    "salesforce": "Subject,Title,Case Number,Date/Time Opened,Status,Description\n"
    'No sync,Accountant,7,2026-01-05 10:00,New,It stops.\n\n\n"Open cases"\n"Generated By: Ann"',
    "salesforce, API": '{"status": 0, "result": {"totalSize": 1, "records": [{'
    '"attributes": {"type": "Case"}, '
    '"Id": "500x", "CaseNumber": "7", "Subject": "No sync", "Description": "It stops.", "Status": "New", '
    '"CreatedDate": "2026-01-05T10:00:00.000+0000", "Comments": "secret"}]}}',
    "gitlab": "Title,Description,Issue ID,State,Due Date,Created At (UTC)\n"
    "No sync,It stops.,7,New,,2026-01-05 10:00:00",
    "gitlab, API": '[{"id": 991, "iid": 7, "title": "No sync", "description": "It stops.", "state": "New", '
    '"severity": "UNKNOWN", "created_at": "2026-01-05T10:00:00.000Z"}]',
    "bugzilla": "bug_id,bug_status,short_desc,changeddate,opendate,description\n"
    "7,New,No sync,2026-07-29 11:48:43,2026-01-05 10:00:00,It stops.",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_one_ticket_in_each_trackers_layout(read, layout):
    (ticket,) = read(LAYOUTS[layout]).tickets
    assert (ticket.id, ticket.title, ticket.body, ticket.status) == ("7", "No sync", "It stops.", "New")
    assert (ticket.created, ticket.priority) == (utc(2026, 1, 5, 10), "")
    assert "secret" not in repr(ticket)


def test_a_title_under_an_unknown_name_is_reported(read):
    export = read("Pealkiri,Description\nNo sync,It stops.\n")
    assert any("--column title=NAME" in note for note in export.notes)


def test_jiras_rich_text_keeps_what_a_reader_sees(read):
    def node(kind, *content, **attrs):
        parts = [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]
        return {"type": kind, "attrs": attrs, "content": parts}

    cells = [node("tableCell", node("paragraph", text)) for text in ("Version", "2.1")]
    description = node(
        "doc",
        node("paragraph", "Since ", node("date", timestamp="1767225600000"), node("hardBreak"), "Still"),
        node("paragraph", node("mention", id="5b", text="@Ann"), " ", node("emoji", shortName=":fire:")),
        node("paragraph", node("status", text="BLOCKED"), " by ", node("inlineCard", url="https://x.test/7")),
        node("blockCard", url="https://x.test/8"),
        node("expand", node("codeBlock", "exit 1"), title="Log"),
        node("table", node("tableRow", *cells)),
    )
    (ticket,) = read([{"key": "A-1", "fields": {"summary": "A", "description": description}}]).tickets
    assert ticket.body == (
        "Since 2026-01-01\nStill\n@Ann :fire:\nBLOCKED by https://x.test/7\nhttps://x.test/8\n"
        "Log\n```\nexit 1\n```\nVersion | 2.1"
    )


@pytest.mark.parametrize("flag", ["False", "false", "0", "no", "FALSCH"])
def test_a_zendesk_ticket_that_is_not_public_has_no_body_in_csv_either(read, flag):
    export = read(
        f"id,subject,description,Is public\n1,A,secret,{flag}\n2,,secret,{flag}\n3,C,It broke,TRUE\n"
    )
    assert [ticket.body for ticket in export.tickets] == ["", "", "It broke"]
    assert "secret" not in repr(export)
    assert any(note.startswith("lines 2, 3: not public") for note in export.notes)
