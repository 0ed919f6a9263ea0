"""Each check on the docs can fail."""

import pytest

from tests.docs import reader
from tests.docs.pages import broken_links
from tests.docs.parsers import faults_in_script
from tests.docs.reader import follow, missing_lines

USES_A_MODEL = "from triage_swarm.gate import NliJudge\nNliJudge().score([('It rains.', 'It is wet.')])"


def fenced(language, text):
    return f"```{language}\n{text}\n```\n\n"


def test_a_wrong_replay_figure_fails(tmp_path):
    finished = {}
    page = fenced("console", '$ triage-swarm demo --gate none --json\n"tickets": 20,')
    assert follow(page, tmp_path, finished) == []
    (fault,) = follow(page.replace("20", "21"), tmp_path, finished)
    assert "does not print" in fault


@pytest.mark.parametrize("shown", ["closed: 7", "0 of 20", "rate 1", "5 in all", "20 ... closed", "open"])
def test_part_of_a_number_or_another_order_is_no_match(shown):
    assert missing_lines([shown], "closed: 70 of 20\nrate 1.5 in all") == [shown]


def test_spacing_and_what_is_left_out_do_not_matter():
    assert missing_lines(["closed: 7.", "...", "", "closed ... 20"], "| closed:    7. Of 20 |") == []


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("$ triage-swarm graph --gate nonsense", "ended with status 2"),
        ("$ triage-swarm edges --nonsense", "ended with status 2"),
        ("$ triage-swarm edges\n$ echo $?\n1", "does not print"),
        ("$ ls", "cannot be run here"),
        ("triage-swarm edges", "begins with"),
    ],
)
def test_a_console_block_that_goes_wrong_fails(text, fault, tmp_path):
    (found,) = follow(fenced("console", text), tmp_path, {})
    assert fault in found


def test_a_command_runs_again_only_when_its_file_changes(tmp_path, monkeypatch):
    calls, real = [], reader.main
    monkeypatch.setattr(reader, "main", lambda words: calls.append(words) or real(words))
    page = ""
    for sender, receiver in [("intake", "retrieval"), ("intake", "retrieval"), ("orchestrator", "report")]:
        page += "<!-- file: my.toml -->\n" + fenced("toml", f'gate = ["{sender}:{receiver}"]')
        page += fenced("console", f"$ triage-swarm graph --gate my.toml\ngate_{sender}_to_{receiver}")
    assert follow(page, tmp_path, {}) == []
    assert len(calls) == 2


@pytest.mark.parametrize(("shown", "faults"), [("1\n2", 0), ("1\n3", 1), ("1", 1), ("1\n...", 0)])
def test_python_blocks_share_names_and_must_print_what_is_shown(shown, faults, tmp_path):
    page = fenced("python", "n = 1") + fenced("python", "print(n)\nprint(n + 1)") + fenced("text", shown)
    assert len(follow(page, tmp_path, {})) == faults


def test_an_error_in_a_python_block_fails(tmp_path):
    with pytest.raises(ZeroDivisionError):
        follow(fenced("python", "1 / 0"), tmp_path, {})


def test_a_block_that_needs_a_model_must_say_so(tmp_path):
    with pytest.raises(pytest.fail.Exception, match="needs-models"):
        follow(fenced("python", USES_A_MODEL), tmp_path, {})


def test_a_marked_block_runs_only_with_the_models(tmp_path):
    page = "<!-- needs-models -->\n" + fenced("python", "print(1)") + fenced("text", "2")
    assert follow(page, tmp_path, {}) == []
    assert len(follow(page, tmp_path, {}, with_models=True)) == 1


@pytest.mark.parametrize(
    "script",
    [
        "make nonsense",
        "cd x && A=1 triage-swarm demo --nonsense | head",
        ".venv/bin/triage-swarm eval \\\n x",
    ],
)
def test_a_script_that_would_not_work_fails(script):
    assert len(faults_in_script(script)) == 1


def test_a_script_that_would_work_passes():
    assert faults_in_script("make demo  # it's offline\ntriage-swarm demo --json > out.json") == []


def test_missing_files_and_anchors_are_found(tmp_path):
    (tmp_path / "other.md").write_text("## The `why` command, again\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Top\n[a](other.md#the-why-command-again) [b](#top) [c](https://example.org) `[d](code.md)`\n"
        "[e](gone.md) [f](other.md#top) ![g](gone.png) [h](#gone)"
    )
    assert broken_links(page) == ["gone.md", "other.md#top", "gone.png", "#gone"]
