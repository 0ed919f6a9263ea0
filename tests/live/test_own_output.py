"""The commands that need an endpoint or the local models never read back what they wrote."""

import json
from pathlib import Path

import pytest

from triage_swarm.cli.main import main
from triage_swarm.evidence.own_output import own_output

pytestmark = [pytest.mark.enable_socket, pytest.mark.needs_models]


@pytest.fixture(autouse=True)
def folder(endpoint):
    Path("CHANGELOG.md").write_text("## 1.2.0 - 2025-01-01\n- Added an oven lamp.\n")
    Path("manual.pdf").write_text("")
    rows = [f"{n},The fan rattles when it starts,2026-01-0{n},hardware\n" for n in (1, 2, 3)]
    Path("new.csv").write_text("id,title,created,queue\n" + "".join(rows))


def test_a_second_run_does_not_answer_from_the_first(capsys):
    for _ in range(2):
        assert main(["run", "new.csv", "--corpus", ".", "--json"]) == 0
        out, err = capsys.readouterr()
        assert [json.loads(line)["action"] for line in out.splitlines()] == ["escalate"] * 3
    assert "skipped triage-out/report.html: it holds a report" in err
    assert main(["why", "triage-out", "1", "--corpus", ".", "--tickets", "new.csv"]) == 0
    assert "skipped manual.pdf" in capsys.readouterr().err


@pytest.mark.parametrize("form", [[], ["--json"]], ids=["screen", "json"])
@pytest.mark.parametrize(
    "command",
    ["run new.csv --corpus .", "backtest new.csv --corpus . --last 1", "similar new.csv --history new.csv"],
)
def test_what_a_command_prints_is_recognised(command, form, capsys):
    assert main([*command.split(), *form]) == 0
    out, err = capsys.readouterr()
    assert own_output(out)
    assert ("skipped manual.pdf" in err) == ("--corpus" in command)
