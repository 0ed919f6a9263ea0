"""A fault of the machine or the settings gives one line and exit status 2."""

import errno
import os
import resource
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.stand_in import agreeable, error
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.cli.main import main

pytestmark = pytest.mark.enable_socket

STATE = Path("triage-out/state")


def last_words(complaints):
    """The error, having checked that it is the last line and is in plain words."""
    assert "Traceback" not in complaints and "Errno" not in complaints
    assert complaints.splitlines()[-1].startswith("triage-swarm: ")
    return complaints.splitlines()[-1]


def fails(command, capsys):
    assert main(command) == 2
    return last_words(capsys.readouterr().err)


def fails_in_a_process(*command, **options):
    done = subprocess.run(
        [sys.executable, "-m", "triage_swarm", *command], stderr=subprocess.PIPE, text=True, **options
    )
    assert done.returncode == 2, done.stderr
    return last_words(done.stderr)


@pytest.mark.parametrize("command", ["run new.csv --corpus corpus", "similar new.csv --history new.csv"])
def test_a_utf16_dotenv(small_run, command):
    Path(".env").write_text("TRIAGE_SWARM_MODEL=m\n", encoding="utf-16")
    assert "save it as UTF-8" in fails_in_a_process(*command.split())


def test_a_dotenv_from_notepad_is_read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = "OPENAI_BASE_URL=http://127.0.0.1:8080/v1 \r\nTRIAGE_SWARM_MODEL=m\r\n"
    Path(".env").write_bytes(text.encode("utf-8-sig"))
    assert Endpoint.from_environment() == Endpoint(base_url="http://127.0.0.1:8080/v1", model="m")


@pytest.mark.parametrize("port", ["99999", "0", "-1", "80a", "PORT"])
def test_a_bad_port_in_the_endpoints_address(small_run, monkeypatch, capsys, port):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
    assert "port from 1 to 65535" in fails(small_run, capsys)


def test_a_port_that_explore_cannot_have(capsys):
    assert "0 to 65535" in fails(["explore", "--no-open", "--port", "99999"], capsys)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "in use" in fails(["explore", "--no-open", "--port", str(taken.getsockname()[1])], capsys)


@pytest.mark.needs_models
def test_a_port_with_no_index_server(small_run, free_port, capsys):
    assert "--index" in fails([*small_run, "--index", f"http://127.0.0.1:{free_port}"], capsys)


@pytest.mark.needs_models
@pytest.mark.parametrize("option", ["--out", "--index"])
def test_a_file_where_a_folder_should_be(small_run, capsys, option):
    assert "new.csv" in fails([*small_run, option, "new.csv/folder"], capsys)


def test_a_full_disk_leaves_the_earlier_results(tmp_path, monkeypatch, capsys):
    def no_space(file):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    (tmp_path / "report.html").write_text("yesterday")
    monkeypatch.setattr(os, "fsync", no_space)
    assert f"{tmp_path} (No space left" in fails(["demo", "--out", str(tmp_path)], capsys)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["yesterday"]


@pytest.mark.needs_models
@pytest.mark.parametrize("pages", [1, 7])
def test_a_full_disk_under_the_runs_state(endpoint, run_command, monkeypatch, capsys, pages):
    connect = sqlite3.connect

    def with_little_room(*args, **options):
        database = connect(*args, **options)
        database.execute(f"PRAGMA max_page_count = {pages}")
        return database

    command = [*run_command, "--gate", "none"]
    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", with_little_room)
        assert "disk is full" in fails(command, capsys)
    assert main(command) == 0


@pytest.mark.needs_models
@pytest.mark.parametrize("room", [0, 16_000, 64_000])
def test_a_full_disk_under_the_index(small_run, room):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    assert "disk is full" in fails_in_a_process(*small_run, "--index", "new-index", preexec_fn=limit_files)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_a_full_disk_under_standard_output():
    with Path("/dev/full").open("w") as full:
        assert "No space left" in fails_in_a_process("edges", stdout=full)


def change(name, statement):
    with closing(sqlite3.connect(STATE / name)) as database, database:
        assert database.execute(statement).rowcount


def replace_bytes(name, old, new):
    (STATE / name).write_bytes((STATE / name).read_bytes().replace(old, new))


DAMAGE = {
    "schema": lambda: replace_bytes("checkpoints.sqlite", b"CREATE", b"CRE\xc2TE"),
    "column": lambda: replace_bytes("replies.sqlite", b"updated_at", b"updoted_at"),
    "no database": lambda: (STATE / "checkpoints.sqlite").write_text("half a write" * 100),
    "cut short": lambda: os.truncate(STATE / "checkpoints.sqlite", 6000),
    "half a checkpoint": lambda: change(
        "checkpoints.sqlite", "UPDATE checkpoints SET checkpoint = substr(checkpoint, 1, 99)"
    ),
    "something else": lambda: change("checkpoints.sqlite", "UPDATE checkpoints SET checkpoint = x'01'"),
    "unknown type": lambda: change("checkpoints.sqlite", "UPDATE checkpoints SET type = 'what'"),
    "no replies database": lambda: (STATE / "replies.sqlite").write_text("half a write" * 100),
    "half a reply": lambda: change("replies.sqlite", "UPDATE store SET value = substr(value, 1, 5)"),
}


@pytest.mark.needs_models
@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged_state(endpoint, small_run, capsys, damage):
    assert main(small_run) == 0
    DAMAGE[damage]()
    assert f"delete {STATE}" in fails(small_run, capsys)


@pytest.mark.needs_models
def test_a_damaged_hand_off_is_not_resumed(endpoint, small_run, capsys):
    endpoint.script = lambda r: error(401, "no") if "You route" in str(r) else agreeable(r)
    assert main(small_run) == 2
    renamed = "CAST(replace(checkpoint, 'delivered', 'de-ivered') AS BLOB)"
    change("checkpoints.sqlite", f"UPDATE checkpoints SET checkpoint = {renamed}")
    endpoint.script = agreeable
    assert f"delete {STATE}" in fails(small_run, capsys)
