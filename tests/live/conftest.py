import shutil
import socket
import time
from pathlib import Path

import pytest

from tests.stand_in import stand_in
from triage_swarm.shipped_files import shipped


@pytest.fixture(scope="session")
def index(tmp_path_factory):
    return tmp_path_factory.mktemp("index")


@pytest.fixture
def endpoint(no_user_settings, monkeypatch, tmp_path, index):
    with stand_in() as server:
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("TRIAGE_SWARM_MODEL", "scripted")
        monkeypatch.setenv("TRIAGE_SWARM_CACHE", str(index))
        yield server


@pytest.fixture
def run_command():
    corpus = shipped("corpus")
    return [
        "run",
        str(corpus / "inbox.csv"),
        "--corpus",
        str(corpus),
        "--history",
        str(corpus / "history.csv"),
    ]


@pytest.fixture
def small_run(endpoint):
    """The command for two tickets and one changelog entry, which are written to the current folder."""
    shutil.copytree(Path(__file__).parent / "small_queue", ".", dirs_exist_ok=True)
    return ["run", "new.csv", "--corpus", "corpus"]


@pytest.fixture
def quick_retries(monkeypatch):
    """Skip the waits between tries, and list them."""
    waits = []
    monkeypatch.setattr("triage_swarm.agents.model.wait", lambda stopped, seconds: waits.append(seconds))
    return waits


@pytest.fixture
def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@pytest.fixture
def wait_for():
    def wait(ready, seconds=120):
        deadline = time.monotonic() + seconds
        while not ready():
            assert time.monotonic() < deadline, "it never became ready"
            time.sleep(0.2)

    return wait
