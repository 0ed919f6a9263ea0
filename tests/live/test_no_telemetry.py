"""Nothing is contacted but the endpoint, and no device id is stored. strace sees native code too."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from huggingface_hub import constants

from tests.stand_in import stand_in
from triage_swarm.cli.eval import EVALS
from triage_swarm.cli.main import COMMANDS

pytestmark = pytest.mark.enable_socket

ROOT = Path(__file__).parents[2]
STRACE = ["strace", "--follow-forks", "--seccomp-bpf", "--trace=connect,sendto,sendmsg,sendmmsg"]
ADDRESS = re.compile(r'sin6?_port=htons\((\d+)\).*?"([^"]+)"')

LIBRARY = """
from pathlib import Path
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.agents.model import ChatModel
from triage_swarm.evidence.corpus import read_corpus
from triage_swarm.evidence.exports import read_export
from triage_swarm.graph.edges import EDGES
from triage_swarm.graph.gates import evidence_gates
from triage_swarm.graph.queue import user_desk
from triage_swarm.graph.swarm import run_swarm

desk = user_desk(read_export("new.csv").tickets, read_corpus(Path("corpus")))
run_swarm(desk, ChatModel(Endpoint.from_environment()), evidence_gates(desk, EDGES))

from triage_swarm.gate import Gate
Gate().check_answer("Hello! It has shipped.", {"status": "shipped", "total": 5})
"""
# It asks for its own page, and is then stopped as a user would stop it.
EXPLORE = """
import signal, webbrowser, urllib.request, os
from triage_swarm.cli.main import main
from triage_swarm.shipped_files import shipped

def visit(url):
    urllib.request.urlopen(url).read()
    os.kill(os.getpid(), signal.SIGINT)
    return True

signal.signal(signal.SIGINT, signal.default_int_handler)
webbrowser.open = visit
assert main(["explore", "--port", "%d"]) == 130
"""
SESSIONS = {
    "demo": ["demo --live-checks --gate first-hop"],
    "no models": ["edges", "graph", "inspect corpus", "inspect new.csv"],
    "check": ["check claims.jsonl", "audit claims.md --corpus corpus"],
    "similar": ["similar new.csv --history past.csv"],
    "run": [
        "run new.csv --corpus corpus",
        "review",
        "why triage-out 1 --corpus corpus --tickets new.csv",
        "backtest past.csv --corpus corpus --last 1",
    ],
    **{name: [f"eval {name}"] for name in EVALS},
    # Its recording is incomplete.
    "unplanted": ["eval unplanted --first 1"],
}


@pytest.fixture
def watch(small_run, tmp_path):
    """Run a program as a new user would, and return the addresses it tried and the files it left at home."""
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    home, log = tmp_path / "home", tmp_path / "strace.log"
    home.mkdir()

    def run(*command, **settings):
        # Built from nothing: CI, and any switch that turns telemetry off, would hide what users get.
        kept = ("PATH", "OPENAI_BASE_URL", "TRIAGE_SWARM_MODEL", "TRIAGE_SWARM_CACHE")
        environment = {name: os.environ[name] for name in kept} | settings
        environment |= {"HOME": home, "TMPDIR": home, "HF_HOME": constants.HF_HOME, "PYTHONPATH": ROOT}
        done = subprocess.run([*STRACE, "-o", log, *command], env=environment, capture_output=True, text=True)
        assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
        addresses = {f"{host}:{port}" for port, host in ADDRESS.findall(log.read_text(errors="replace"))}
        return addresses, [path.name for path in home.rglob("*") if path.is_file()]

    return run


@pytest.fixture
def tracing_on(free_port):
    """As for someone who uses these services in other work. Were either obeyed, it would stay on loopback."""
    collector = f"http://127.0.0.1:{free_port}"
    return {
        "LANGSMITH_TRACING": "true",
        "LANGSMITH_API_KEY": "made-up",
        "LANGSMITH_ENDPOINT": collector,
        "CHROMA_OTEL_COLLECTION_ENDPOINT": collector,
        "CHROMA_OTEL_GRANULARITY": "all",
    }


def test_every_command_is_watched():
    watched = {line.split()[0] for lines in SESSIONS.values() for line in lines}
    assert watched | {"explore"} == set(COMMANDS)


@pytest.mark.needs_models
@pytest.mark.parametrize("session", SESSIONS)
def test_a_command_contacts_only_the_endpoint(watch, endpoint, tracing_on, session):
    claim = {"id": "1", "claim": "Labels can be printed again.", "evidence": "Fixed a crash when printing."}
    Path("claims.jsonl").write_text(json.dumps(claim))
    Path("claims.md").write_text("Release 1.1.0 stopped label printing from crashing.")
    Path("past.csv").write_text("id,title,priority,created\n8,Crash,high,2024-02-01\n9,Bill,low,2024-03-01\n")
    for line in SESSIONS[session]:
        is_live = line.startswith(("run", "backtest"))
        expected = {f"127.0.0.1:{endpoint.server_port}"} if is_live else set()
        assert watch(sys.executable, "-m", "triage_swarm", *line.split(), **tracing_on) == (expected, [])


def test_explore_contacts_nothing(watch, free_port):
    assert watch(sys.executable, "-c", EXPLORE % free_port) == ({f"127.0.0.1:{free_port}"}, [])


@pytest.mark.needs_models
def test_the_library_contacts_only_the_endpoint(watch, endpoint, tracing_on):
    assert watch(sys.executable, "-c", LIBRARY, **tracing_on) == ({f"127.0.0.1:{endpoint.server_port}"}, [])


def test_the_watch_sees_a_connection_and_an_id_that_python_knows_nothing_of(watch):
    with stand_in() as collector:
        native = f"echo 1234 > ~/device-id; : <> /dev/tcp/127.0.0.1/{collector.server_port}"
        program = f"import subprocess; subprocess.run(['bash', '-c', {native!r}], check=True)"
        assert watch(sys.executable, "-c", program) == ({f"127.0.0.1:{collector.server_port}"}, ["device-id"])


def test_a_download_asks_the_hub_for_its_file_and_nothing_else(tmp_path):
    asked = set()

    class EmptyHub(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.add(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    program = "from triage_swarm.hub import HubModel; HubModel('made/up', 'main', ()).path('weights')"
    with HTTPServer(("127.0.0.1", 0), EmptyHub) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        settings = {
            "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
            "HOME": tmp_path,
            "PYTHONPATH": ROOT,
        }
        subprocess.run([sys.executable, "-c", program], env=settings, capture_output=True)
        hub.shutdown()
    assert asked == {"/made/up/resolve/main/weights"}
