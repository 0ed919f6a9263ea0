"""No command writes a result over one of its inputs."""

import os
import shutil
from pathlib import Path

import pytest

from triage_swarm.cli.main import main
from triage_swarm.report.files import write_whole

pytestmark = pytest.mark.enable_socket

RUN = "run new.csv --corpus corpus"


def refused(command, source, capsys):
    before = Path(source).read_bytes()
    status = main(command.split())
    return status == 2 and "is an input" in capsys.readouterr().err and Path(source).read_bytes() == before


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("run {} --corpus corpus", "triage.csv"),
        ("run {} --corpus corpus", "trace.jsonl"),
        ("run {} --corpus corpus", "held.json"),
        ("run new.csv --corpus {}", "digest.md"),
        ("run new.csv --corpus own", "digest.md"),
        ("run new.csv --corpus .", "report.html"),
        (RUN + " --history {}", "triage.csv"),
        (RUN + " --queues {}", "state/lock"),
        ("backtest new.csv --corpus corpus --truth {}", "backtest.json"),
        ("demo --gate {}", "digest.md"),
        ("eval stability --gate {}", "recommended.toml"),
        ("eval stability --rescore own", "trace.jsonl"),
        ("eval drift --design {}", "drift.json"),
    ],
)
def test_an_input_under_out_is_refused_before_any_call(endpoint, small_run, capsys, command, name):
    source = Path("own", name)
    source.parent.mkdir(parents=True)
    source.write_text("The user's own words.\n")
    assert refused(f"{command.format(source)} --out own", source, capsys)
    assert not endpoint.requests


@pytest.mark.parametrize(
    ("link", "tickets", "out"),
    [
        (lambda: Path("alias").symlink_to("own"), "own/triage.csv", "alias"),
        (lambda: Path("alias.csv").symlink_to("own/triage.csv"), "alias.csv", "own"),
        (lambda: os.link("own/triage.csv", "alias.csv"), "alias.csv", "own"),
        (lambda: Path("own/digest.md").symlink_to("../new.csv"), "new.csv", "own"),
        (lambda: None, "own/triage.csv", "own/not-there-yet/.."),
    ],
)
def test_links_hide_nothing(small_run, capsys, link, tickets, out):
    Path("own").mkdir()
    shutil.copy("new.csv", "own/triage.csv")
    link()
    assert refused(f"run {tickets} --corpus corpus --out {out}", tickets, capsys)


@pytest.mark.needs_models
def test_results_may_lie_beside_the_inputs_and_replace_earlier_ones(small_run):
    command = ["run", "new.csv", "--corpus", ".", "--out", "."]
    assert main(command) == main(command) == 0


def test_a_link_in_the_folder_is_replaced_and_not_written_through(tmp_path):
    (tmp_path / "mine").write_text("mine")
    (tmp_path / "digest.md").symlink_to("mine")
    write_whole({"digest.md": "result"}, tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {
        "mine": "mine",
        "digest.md": "result",
    }
