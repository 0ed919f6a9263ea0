import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.report.scripted_queue import scripted_desk, scripted_run
from triage_swarm.cli.main import main
from triage_swarm.errors import UserError
from triage_swarm.evidence import corpus
from triage_swarm.evidence.corpus import open_corpus, read_corpus
from triage_swarm.evidence.exports import read_export
from triage_swarm.evidence.own_output import own_output
from triage_swarm.gate import NliJudge
from triage_swarm.gate.statement_kinds import StatementKind
from triage_swarm.report.files import write_runs

FILES = ["report.html", "digest.md", "triage.csv", "trace.jsonl"]
# Excerpts in the shapes that 0.1.0 wrote. They stay as they are when an output changes.
FIRST_RELEASE = [
    "# Support digest\n\n## Unexplained spikes\n\n- **App crashes** (LP-2001, LP-2003).",
    "20 tickets: 11 escalate.\n\nModel: granite, recorded 2027-01-02. Gates on 15 of 15 edges.\n",
    '<!doctype html>\n<html lang="en">\n<head>\n<title>A run · Triage Swarm</title>',
    '\ufeff"id","title","queue","priority","action","reason","citations","duplicates","matching_lines"\r\n',
    '{"type": "run", "format": 1, "priorities": ["urgent"], "model": "m", "injected": ""}',
    '{"type": "hop", "edge": "intake:retrieval", "sent": {}, "delivered": {}, "gated": false}',
    '{"type": "turn", "round": 1, "debater": "a", "position": "yes", "fact": "It is fixed."}',
    '{"format": 1, "held": [{"claim": {"text": "A", "citations": [], "author": "a", "derived_from": []}}]}',
    '{"format": 1, "id": "review:1a", "text": "It is fixed.", "passed": true, "by": "ann", "at": ""}',
    '{"recording": {"model": "m", "server_builds": ["b1"], "temperatures": [0], "seeds": [1]}, "arms": []}',
    '{"model": "m", "closed": {"T-1": "It is fixed."}, "closures_refused": {}, "blocked_claims": {}}',
    '{"id": 1, "passed": false, "reason": "no citation", "findings": []}',
    '{"line": 1, "claim": "It is fixed.", "grade": "unsupported", "reason": "nothing says so"}',
    '{"key": "07c1", "request": {"model": "m"}, "response": "It is fixed."}',
    "Larkpad (fictional), 20 tickets. Replies by granite, recorded 2027-01-02.\n",
    "Recorded from granite on 2027-01-02: 310 calls. Every lie is injected.\n",
    "UNSUPPORTED  line 3: It is fixed.\n    nothing says so\n",
    "BLOCKED  7  CHANGELOG.md does not contain it\n",
]


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("out")
    write_runs([scripted_run(scripted_desk(6), "none")], folder)
    return {name: (folder / name).read_text(encoding="utf-8-sig") for name in FILES}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "CHANGELOG.md").write_text("## 1.2.0\n- Added an oven lamp.\n")
    return tmp_path


@pytest.mark.parametrize("text", FIRST_RELEASE, ids=lambda text: text[:24])
def test_what_the_first_release_wrote_is_recognised(text):
    assert own_output(text)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("moved", "encoding"), [("NEWS", "utf-8"), ("a.md", "utf-16"), ("a.html", "utf-8")])
def test_a_moved_output_gives_no_record_and_no_ticket(written, folder, name, moved, encoding):
    (folder / moved).write_text(written[name], encoding=encoding, newline="\r\n")
    found = open_corpus(folder)
    assert {record.source for record in found.records} == {"CHANGELOG.md"}
    assert "triage-swarm wrote" in found.skipped[moved]
    with pytest.raises(UserError, match="triage-swarm wrote"):
        read_export(folder / moved)
    with pytest.raises(UserError, match="(?s)holds no documents.*triage-swarm wrote"):
        read_corpus(folder / moved)


def test_an_output_that_was_cut_or_saved_again_is_recognised(written):
    lines = written["trace.jsonl"].splitlines()
    resaved = io.StringIO()
    csv.writer(resaved, delimiter=";").writerows(csv.reader(io.StringIO(written["triage.csv"])))
    for text in [
        *lines,
        lines[1][:-40],
        json.dumps([json.loads(lines[-1])], indent=2, sort_keys=True),
        f'# Notes on the 5" screen\n\n```json\n{lines[-1]}\n```',
        f"Monday\n{resaved.getvalue()}",
        f"Hi team,\n\n{written['digest.md'].partition('## Totals')[0]}",
        written["digest.md"].replace("# Support digest", "# Monday"),
        written["report.html"].replace("\n", ""),
    ]:
        assert own_output(text), text[:200]


@pytest.mark.parametrize(
    "text",
    [
        "# Support digest\n\nWe send one every Monday.\n\n## Totals\n",
        "The importer prints:\n\nWARNING  line 3: no such column\n",
        "<title>Using Triage Swarm</title><p>Read digest.md and triage.csv.</p>",
        "id,title,queue,priority,action,reason\n1,Wrong citations,bugs,low,refund,late\n",
        '{"id": 1, "action": {"reason": "late"}, "paper": {"citations": 3}}',
    ],
)
def test_a_users_file_that_is_only_alike_is_read(text):
    assert own_output(text) is None


@pytest.mark.parametrize("name", FILES)
def test_a_customer_who_quotes_an_output_cannot_stop_an_export(written, tmp_path, name):
    row = {"id": "1", "title": "Look", "body": written[name]}
    (tmp_path / "a.json").write_text(json.dumps([row], indent=1))
    with (tmp_path / "a.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([row, row.values()])
    for export in ("a.json", "a.csv"):
        assert [ticket.title for ticket in read_export(tmp_path / export).tickets] == ["Look"]


def test_a_report_over_the_size_limit_is_skipped_and_a_document_is_refused(written, folder, monkeypatch):
    monkeypatch.setattr(corpus, "MAX_DOCUMENT_BYTES", 100)
    (folder / "report.html").write_text(written["report.html"], encoding="utf-8")
    assert list(open_corpus(folder).skipped) == ["report.html"]
    (folder / "long.md").write_text("word " * 100)
    with pytest.raises(UserError, match="long.md is over the limit"):
        open_corpus(folder)


def test_a_digest_is_graded_but_is_no_evidence(written, folder, capsys, monkeypatch):
    def agree_with_any_fact(self, pairs):
        return [float(statement != StatementKind.ASSERTS_NOTHING) for _, statement in pairs]

    monkeypatch.setattr(NliJudge, "score", agree_with_any_fact)
    digest = written["digest.md"] + "\nVersion 4.2.1 fixed the crash.\n"
    for name, text in {"digest.md": digest, "copy.md": digest, "queue.csv": written["triage.csv"]}.items():
        (folder / name).write_text(text, encoding="utf-8")
    command = ["audit", str(folder / "digest.md"), "--corpus", str(folder), "--json"]
    assert main(command) == 1
    out, err = capsys.readouterr()
    assert json.loads(out.splitlines()[-1])["grade"] == "unsupported"
    assert "skipped copy.md: it holds a digest" in err
    assert main([*command, "--tickets", str(folder / "queue.csv")]) == 2
    assert "queue.csv: it holds triage results" in capsys.readouterr().err


@pytest.mark.parametrize("form", [[], ["--json"]], ids=["screen", "json"])
@pytest.mark.parametrize(
    "command",
    [
        "demo --gate none",
        "eval debate",
        "inspect CHANGELOG.md",
        "inspect new.csv",
        "check claims.jsonl",
        "audit CHANGELOG.md --corpus .",
        "why trace.jsonl T-5",
    ],
)
def test_what_a_command_prints_is_recognised(written, folder, command, form, capsys, monkeypatch):
    monkeypatch.setattr(NliJudge, "score", lambda self, pairs: [1.0] * len(pairs))
    monkeypatch.chdir(folder)
    (folder / "new.csv").write_text("id,title\n1,It jams\n")
    (folder / "claims.jsonl").write_text('{"id": 1, "claim": "It glows.", "evidence": "It glows."}')
    (folder / "trace.jsonl").write_text(written["trace.jsonl"], encoding="utf-8")
    assert main([*command.split(), *form]) != 2
    assert own_output(capsys.readouterr().out)


def test_every_skipped_file_is_named_with_its_reason(folder, capsys):
    for name in ("manual.pdf", ".draft.md", "empty.md"):
        (folder / name).write_text("")
    (folder / "gone.md").symlink_to("nowhere")
    (folder / "loop").symlink_to(folder)
    (folder / "claims.txt").write_text('{"id": 1, "claim": "It glows."}')
    main(["check", str(folder / "claims.txt"), "--corpus", str(folder)])
    assert [line.partition(": skipped ")[2] for line in capsys.readouterr().err.splitlines()[:-1]] == [
        ".draft.md: it is hidden",
        "claims.txt: it is an input of this command",
        "empty.md: it has no text",
        "gone.md: it is a broken link, or no ordinary file",
        "loop: it is a link to a folder, which is not followed",
        "manual.pdf: .pdf files are not read",
    ]


@given(st.text('{}[]":\\,\n a'), st.text('{}[]":\\,\n a'))
def test_no_lines_around_it_hide_an_outcome(before, after):
    assert own_output(f'{before}\n{{"id": "1", "action": "answer", "reason": "", "citations": []}}\n{after}')
