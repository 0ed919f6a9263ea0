import json

import pytest

from tests.gate.stand_ins import believe_everything
from triage_swarm.cli.main import main

TRUE, FALSE = "Version 1.2.0 added an oven lamp.", "Version 1.3.0 added an oven lamp."


@pytest.fixture
def audit(tmp_path, capsys):
    (tmp_path / "CHANGELOG.md").write_text("## 1.2.0\n- Added an oven lamp.\n")
    (tmp_path / "empty.md").write_text("")

    def run(text, *options):
        (tmp_path / "report.md").write_text(text)
        status = main(["audit", str(tmp_path / "report.md"), "--corpus", str(tmp_path), *options])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def agreeable_judge(monkeypatch):
    believe_everything(monkeypatch)


def test_a_json_line_for_each_claim_and_a_report_cannot_cite_itself(audit, agreeable_judge):
    status, out, err = audit(f"{TRUE} {FALSE}\n\nIt glows [empty.md]. Any questions?", "--json")
    grades = [json.loads(line)["grade"] for line in out.splitlines()]
    assert (status, grades) == (1, ["supported", "unsupported", "not checked", "not a factual claim"])
    assert "1 supported" in err


def test_tickets_are_evidence_when_given(audit, agreeable_judge, tmp_path):
    (tmp_path / "queue.csv").write_text("id,title\nT-7,The fan rattles\n")
    text = "A customer says the fan rattles [T-7]."
    assert audit(text)[1].startswith("CITATION NOT MATCHED")
    assert audit(text, "--tickets", str(tmp_path / "queue.csv"))[0] == 0


def test_an_empty_document_is_bad_input(audit):
    status, _, err = audit("\n")
    assert status == 2
    assert "no sentences" in err


@pytest.mark.needs_models
def test_with_the_real_model(audit):
    assert audit("A lamp was added to the oven in 1.2.0.")[0] == 0
    assert audit("Version 1.2.0 removed the oven lamp.")[0] == 1
