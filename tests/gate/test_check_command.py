import json

import pytest

from tests.gate.stand_ins import believe_everything
from triage_swarm.cli.main import main
from triage_swarm.errors import UserError
from triage_swarm.gate import NliJudge

GOOD = {"id": "a", "claim": "It keeps 30 notes.", "evidence": "It keeps 30 notes at most.", "other": 1}
WRONG = {"id": "b", "claim": "It keeps 40 notes.", "evidence": "It keeps 30 notes."}
CITED = {
    "id": 3,
    "claim": "1.1 fixed export.",
    "citations": [{"source": "CHANGELOG.md", "quote": "Fix export"}],
}


@pytest.fixture
def check(tmp_path, capsys, monkeypatch):
    believe_everything(monkeypatch)

    def run(*rows, options=()):
        path = tmp_path / "claims.jsonl"
        path.write_text("\r\n\r\n".join(row if isinstance(row, str) else json.dumps(row) for row in rows))
        status = main(["check", str(path), "--json", *options])
        out, err = capsys.readouterr()
        return status, [(row["id"], row["passed"]) for row in map(json.loads, out.splitlines())], err

    return run


def test_status_says_whether_anything_was_blocked(check):
    assert check(GOOD)[:2] == (0, [("a", True)])
    assert check(GOOD, WRONG)[:2] == (1, [("a", True), ("b", False)])


def test_citations_resolve_in_the_corpus(check, tmp_path):
    (tmp_path / "corpus").mkdir()
    (tmp_path / "corpus/CHANGELOG.md").write_text("## 1.1 - 2024-01-02\n\n- Fix export.\n")
    assert check(CITED, GOOD, options=["--corpus", str(tmp_path / "corpus")])[:2] == (
        0,
        [(3, True), ("a", True)],
    )


def test_citations_without_a_corpus_name_the_option(check):
    status, _, err = check(CITED)
    assert status == 2
    assert "--corpus" in err


def test_a_bad_row_loses_no_other(check):
    status, rows, err = check("{oops", {"id": "c", "claim": 5}, GOOD)
    assert (status, rows) == (2, [(1, False), ("c", False), ("a", True)])
    assert "line 1 is not JSON" in err
    assert 'line 3: "claim"' in err


def test_a_missing_model_stops_with_its_reason(check, monkeypatch):
    def missing(self, pairs):
        raise UserError("the model is not on this machine")

    monkeypatch.setattr(NliJudge, "score", missing)
    assert check(GOOD) == (2, [], "triage-swarm: the model is not on this machine\n")


def test_an_answer_row_gives_its_unsupported_spans(tmp_path, capsys, monkeypatch):
    believe_everything(monkeypatch)
    row = {
        "id": 1,
        "question": "Why?",
        "answer": "It ships. The total is $9.",
        "evidence": {"ships": True, "total": 7},
    }
    (tmp_path / "answers.jsonl").write_text(json.dumps(row))
    assert main(["check", str(tmp_path / "answers.jsonl"), "--json"]) == 1
    shown = json.loads(capsys.readouterr().out)
    assert (shown["unsupported_spans"], shown["problem"]) == ([[10, 26]], "wrong_figure")
