"""The reference pages list exactly what the parsers, the settings and the stored formats have."""

import argparse
import re

import pytest

from tests.docs.pages import ROOT
from tests.docs.parsers import parser_for, subcommands
from triage_swarm.agents.endpoint import VARIABLES, Endpoint
from triage_swarm.agents.handoff import Abstention, Decision, Handoff, Note
from triage_swarm.agents.routing import Queues
from triage_swarm.cli.eval import EVALS
from triage_swarm.cli.main import COMMANDS
from triage_swarm.evals.truth import Score
from triage_swarm.evidence import vectors
from triage_swarm.evidence.sightings import Spike
from triage_swarm.gate import Citation, Finding, Verdict
from triage_swarm.graph import durable
from triage_swarm.graph.edges import Preset, presets
from triage_swarm.graph.guard import Hop
from triage_swarm.graph.review import Held, Review
from triage_swarm.graph.run import Duplicate, Outcome
from triage_swarm.replay import lines
from triage_swarm.report import memory, review_files, trace

RUNNABLE = [*(name for name in COMMANDS if name != "eval"), *(f"eval {name}" for name in EVALS)]


def sections(page):
    _, *parts = re.split(r"^#+ (.*)\n", (ROOT / "docs" / page).read_text(encoding="utf-8"), flags=re.M)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def rows(text):
    return [line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("| ")]


def flags(text):
    return set(re.findall(r"--[a-z][a-z-]*", text))


def synopses():
    """Map each command's name to its lines under "Options". An indented line continues the one above."""
    lines = re.sub(r"\n +", " ", sections("commands.md")["Options"].split("```")[1]).strip().splitlines()
    return {re.match(r"[a-z]+( [a-z]+)?", line)[0]: line for line in lines}


def test_every_command_is_described_and_has_a_synopsis_and_no_other_does():
    first_cells = " ".join(row[0] for row in rows(sections("commands.md")["Commands"]))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(COMMANDS)
    assert set(synopses()) == {*RUNNABLE, "eval"}


@pytest.mark.parametrize("command", RUNNABLE)
def test_a_synopsis_lists_exactly_its_flags_and_help_explains_them(command):
    words = command.split()
    parser = parser_for(words)
    for word in words:
        parser = subcommands(parser)[word]
    real = flags(" ".join(parser._option_string_actions)) - {"--help", "--json"}
    assert flags(" ".join(synopses()[name] for name in {words[0], command})) == real
    assert [action.dest for action in parser._actions if action.help in (None, "", argparse.SUPPRESS)] == []


def test_every_preset_is_listed():
    first_cells = " ".join(row[0] for row in rows(sections("commands.md")["Choosing gates"]))
    assert set(presets()) <= set(re.findall(r"`([\w-]+)`", first_cells))


def test_the_settings_are_those_that_the_code_reads():
    files = [*ROOT.glob("triage_swarm/**/*.py"), ROOT / "tests" / "conftest.py"]
    code = "".join(file.read_text(encoding="utf-8") for file in files)
    # The server's files are named in a loop, so its page stands in for the code.
    code += sections("servers.md")["LangGraph's server"]
    variable = r"\b(?:TRIAGE_SWARM|OPENAI)_[A-Z_]+"
    assert set(re.findall(variable, sections("commands.md")["Settings"])) == set(re.findall(variable, code))


@pytest.mark.parametrize("field", ["timeout", "concurrency", "max_tokens_field"])
def test_a_setting_has_the_default_shown(field):
    shown = {row[0].strip("`"): row[1].strip("`") for row in rows(sections("commands.md")["Settings"])}
    assert shown[VARIABLES[field]] == str(Endpoint.model_fields[field].default)


@pytest.mark.parametrize(
    ("name", "model"),
    {
        "`hop`": Hop,
        "`outcome`": Outcome,
        "hand-off": Handoff,
        "claim": Note,
        "citation": Citation,
        "decision": Decision,
        "abstention": Abstention,
        "verdict": Verdict,
        "finding": Finding,
        "duplicate": Duplicate,
        "spike": Spike,
        "held claim": Held,
        "review": Review,
    }.items(),
)
def test_a_stored_object_has_the_fields_shown(name, model):
    (row,) = [row for row in rows("".join(sections("formats.md").values())) if row[0] == name]
    assert set(re.findall(r"`(\w+)`", row[1])) == set(model.model_fields)


@pytest.mark.parametrize(
    ("name", "version"),
    {
        "trace.jsonl": trace.FORMAT,
        "held.json": review_files.FORMAT,
        "mornings.json": memory.FORMAT,
        "state/": durable.FORMAT,
        "The index": vectors.FORMAT_VERSION,
        "Cassettes": lines.FORMAT,
        "Gate presets": Preset(gate=[]).format,
        "queues.toml": Queues().format,
    }.items(),
)
def test_a_format_has_the_version_shown(name, version):
    (row,) = [row for row in rows(sections("formats.md")["File formats"]) if name in row[0]]
    assert row[1].split(",")[0] == str(version)


def test_every_field_of_a_score_is_explained():
    first_cells = " ".join(row[0] for row in rows(sections("python-api.md")["Read a run"]))
    assert set(Score.model_fields) <= set(re.findall(r"`(\w+)`", first_cells))
