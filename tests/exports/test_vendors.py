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
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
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
