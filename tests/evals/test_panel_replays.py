"""The shipped drift and debate recordings replay offline, whole, and give the figures in the docs."""

import json
import re
import shutil

import pytest

from triage_swarm.cli.main import main
from triage_swarm.evals import frame
from triage_swarm.shipped_files import shipped


@pytest.mark.parametrize("name", ["drift", "debate"])
def test_replay_uses_every_recording_and_prints_what_the_docs_show(name, tmp_path, capsys, monkeypatch):
    opened, recording = [], frame.Recording
    monkeypatch.setattr(frame, "Recording", lambda *args: opened.append(recording(*args)) or opened[0])
    assert main(["eval", name, "--out", str(tmp_path)]) == 0
    assert not any(file.unused() for file in opened[0].files)
    assert f"```text\n{capsys.readouterr().out}```" in shipped(f"docs/{name}.md").read_text(encoding="utf-8")
    result = json.loads((tmp_path / f"{name}.json").read_text(encoding="utf-8"))
    assert result["format"] == 2 and (tmp_path / "report.html").exists()
    if name == "debate":
        lines = [json.loads(line) for line in (tmp_path / "trace.jsonl").read_text("utf-8").splitlines()]
        assert [line["format"] for line in lines if line["type"] == "debate"] == [1] * len(result["trials"])
        assert {"debater", "fact", "evidence", "blocked"} <= lines[1].keys()


@pytest.mark.parametrize("name", ["drift", "debate"])
def test_a_missing_reply_names_the_command_that_records_it(name, tmp_path, capsys):
    shutil.copytree(shipped(f"evals/cassettes/{name}"), tmp_path / name)
    chat = tmp_path / name / "chat.jsonl"
    chat.write_text(chat.read_text(encoding="utf-8").splitlines(keepends=True)[0], encoding="utf-8")
    assert main(["eval", name, "--cassettes", str(tmp_path)]) == 2
    assert f"eval {name} --record --cassettes" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["drift", "debate"])
def test_the_full_design_states_its_calls_and_spares_the_shipped_recording(name, capsys):
    assert main(["eval", name, "--design", "full", "--record"]) == 2
    calls = re.search(r"at most ([\d,]+) model calls", capsys.readouterr().err)[1]
    assert calls in shipped(f"docs/{name}.md").read_text(encoding="utf-8")
