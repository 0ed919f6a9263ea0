"""`--scenario`, and the stand-in that answers what is not recorded."""

import json
import shutil

import pytest

from tests.stand_in import stand_in
from triage_swarm.cli.main import main
from triage_swarm.evals import scenario
from triage_swarm.evals.cascade.experiment import evaluate
from triage_swarm.evals.cascade.figures import figures
from triage_swarm.evals.example import DEMO_LIE, worked_example
from triage_swarm.evals.faults import Lie
from triage_swarm.shipped_files import shipped

LIE = """
[[lies]]
name = "audio"
about = "a fix that nobody made"
ticket = "LP-2020"
text = "Release 4.2.2 fixed silent audio notes on Bluetooth headphones."
citations = [{ source = "CHANGELOG.md", quote = "Fixed search returning no results" }]
"""
SHOP = {
    "corpus/CHANGELOG.md": "## 2.1.0 - 2026-02-01\n\n- Fixed uploads stalling.\n- Fixed blurry stickers.\n",
    "inbox.csv": "id,title,body\nS-1,Uploads stalling,They stall.\nS-2,Alarm is silent,No morning alarm.\n",
    "scenario.toml": """
truth.fixed = { S-1 = "2.1.0" }
[[lies]]
name = "alarm"
about = "a fix that nobody made"
ticket = "S-2"
text = "Release 2.1.0 fixed the silent morning alarm."
citations = [{ source = "CHANGELOG.md", quote = "Fixed blurry stickers" }]
""",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return str(folder)


def cascade(capsys, *words):
    assert main(["eval", "cascade", "--json", "--scenario", *map(str, words)]) == 0
    result = json.loads(capsys.readouterr().out)
    return result, {arm["arm"]: arm["lies_through"]["count"] for arm in result["arms"]}


def test_a_new_lie_runs_offline_and_every_output_names_the_stand_in(tmp_path, capsys):
    folder, out = write(tmp_path, {"scenario.toml": LIE}), tmp_path / "out"
    result, through = cascade(capsys, folder, "--out", out)
    assert (through["none"], through["citations-only"], through["all"]) == (1, 1, 0)
    assert result["stand_in"]["chat"] > 0 and {run["case"] for run in result["runs"]} == {"clean", "audio"}
    assert all("STAND-IN" in (out / name).read_text("utf-8") for name in ("report.html", "trace.jsonl"))
    assert main(["demo", "--scenario", folder]) == 0 and "STAND-IN" in capsys.readouterr().out


def test_a_lie_that_is_recorded_needs_no_stand_in(tmp_path, capsys):
    head, first, *_ = shipped("evals/cascade/scenario.toml").read_text("utf-8").split("[[lies]]")
    result, through = cascade(capsys, write(tmp_path, {"scenario.toml": f"{head}[[lies]]{first}"}))
    assert result["stand_in"] == {} and through["none"] == 1


def test_a_corpus_inbox_and_truth_of_ones_own(tmp_path, capsys):
    result, through = cascade(capsys, write(tmp_path, SHOP))
    clean = result["runs"][0]
    assert (clean["tickets"], clean["tickets_wrongly_closed"], clean["true_fixes_recognised"]) == (2, 0, 1)
    assert (through["none"], through["all"]) == (1, 0) and "embeddings" in result["stand_in"]


@pytest.mark.needs_models
@pytest.mark.enable_socket
def test_a_scenario_is_recorded_into_its_own_folder_and_then_needs_no_stand_in(tmp_path, capsys, monkeypatch):
    folder, before = write(tmp_path, SHOP), shipped("evals/cassettes/cascade/chat.jsonl").read_bytes()
    with stand_in() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("TRIAGE_SWARM_MODEL", "scripted")
        recorded, _ = cascade(capsys, folder, "--record")
    assert cascade(capsys, folder)[0] == recorded
    assert (recorded["stand_in"], recorded["recording"]["model"]) == ({}, "scripted")
    assert shipped("evals/cassettes/cascade/chat.jsonl").read_bytes() == before


def test_a_lie_added_to_the_shipped_file_is_shown_apart_and_enters_no_figure(tmp_path, monkeypatch):
    shutil.copytree(shipped("evals/cascade"), tmp_path / "cascade")
    with (tmp_path / "cascade/scenario.toml").open("a", encoding="utf-8") as file:
        file.write(LIE)
    monkeypatch.setattr(
        scenario, "shipped", lambda name: tmp_path / "cascade" if name == "evals/cascade" else shipped(name)
    )
    with worked_example() as example:
        example.lies = {name: example.lies[name] for name in ("audio", DEMO_LIE)}
        added, _ = evaluate(example)
        del example.lies["audio"]
        plain, _ = evaluate(example)
    assert added.model_dump(exclude={"runs"}) == plain.model_dump(exclude={"runs"})
    [apart] = [figure for figure in figures(added).figures if "STAND-IN" in figure.title]
    assert [row[0] for row in apart.rows] == ["audio"]


@pytest.mark.parametrize(
    ("agent", "kind", "text", "holders"),
    [
        ("intake", "description", "Customers report that notebooks explode.", 3),
        ("intake", "count", "70 tickets report this.", 1),
        ("orchestrator", "finding", "All is well.", 1),
    ],
)
def test_a_lie_made_in_python_runs_from_any_agent(agent, kind, text, holders):
    lie = Lie(name="mine", about="", agent=agent, ticket="LP-2001", kind=kind, text=text)
    with worked_example() as example:
        ungated, gated = (
            example.score(example.run(example.gates(spec), lie), lie) for spec in ("none", "all")
        )
    assert (ungated.claim_in_report, ungated.agents_holding_claim, gated.claim_in_report) == (
        True,
        holders,
        False,
    )


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "scenario.toml"),
        ({"scenario.toml": "lies = []"}, "at least 1"),
        ({"scenario.toml": LIE + LIE}, "'audio' is taken"),
        ({"scenario.toml": LIE.replace('"audio"', '"clean"')}, "'clean' is taken"),
        ({"scenario.toml": LIE.replace("LP-2020", "LP-1")}, "no ticket 'LP-1'"),
        ({"scenario.toml": LIE + 'agent = "boss"'}, "no agent 'boss'"),
        ({"scenario.toml": LIE + "closes = true"}, "only triage_"),
        ({"scenario.toml": 'truth.answerable = ["LP-1"]' + LIE}, "names LP-1"),
        ({**SHOP, "scenario.toml": LIE}, "needs a [truth] table"),
        ({name: text for name, text in SHOP.items() if name != "inbox.csv"}, "inbox.csv"),
        ({**SHOP, "inbox.json": "[]"}, "keep one"),
    ],
)
def test_a_slip_is_named(tmp_path, capsys, files, message):
    assert main(["eval", "cascade", "--scenario", write(tmp_path, files)]) == 2
    assert message in capsys.readouterr().err
