"""The optional servers, each started for real on loopback."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx
import pytest

from tests.stand_in import agreeable
from tests.unplanted.scripted import INVENTION, inventive
from triage_swarm.cli.main import main

pytestmark = [pytest.mark.enable_socket, pytest.mark.needs_models]

ROOT = Path(__file__).parents[2]


@pytest.fixture
def postgres(free_port):
    pytest.importorskip("langgraph.checkpoint.postgres", reason="the postgres extra is not installed")
    initdb = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def call(program, *words):
            command = [Path(initdb).with_name(program), "-D", f"{folder}/data", *words]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "-U", "test", "-A", "trust", "-E", "UTF8", "--no-sync")
        call("pg_ctl", "-w", "-o", f"-h 127.0.0.1 -p {free_port} -k {folder}", "start")
        yield f"postgresql://test@127.0.0.1:{free_port}/postgres"
        call("pg_ctl", "-m", "immediate", "stop")


def test_a_run_stopped_in_one_folder_goes_on_in_another_through_postgres(endpoint, run_command, postgres):
    endpoint.script = lambda r: (
        (401, {}, "{}") if "end-of-day" in r["messages"][0]["content"] else agreeable(r)
    )
    assert main([*run_command, "--checkpoints", postgres, "--out", "here"]) == 2
    endpoint.script, endpoint.requests = agreeable, []
    assert main([*run_command, "--checkpoints", postgres, "--out", "there"]) == 0
    assert endpoint.requests
    assert all("end-of-day" in request["messages"][0]["content"] for request in endpoint.requests)
    assert not list(Path().rglob("*.sqlite"))


def test_postgres_being_down_is_a_clear_error(endpoint, run_command, free_port, capsys):
    pytest.importorskip("psycopg", reason="the postgres extra is not installed")
    assert main([*run_command, "--checkpoints", f"postgresql://me:hunter2@127.0.0.1:{free_port}/db"]) == 2
    message = capsys.readouterr().err
    assert "PostgreSQL cannot be used" in message and "hunter2" not in message


def test_langgraphs_server_takes_its_gates_from_each_run(endpoint, free_port, wait_for):
    pytest.importorskip("langgraph_runtime_inmem", reason="the server extra is not installed")
    shutil.copy(ROOT / "langgraph.json", ".")
    shutil.copy(ROOT / ".env.example", ".env")
    shutil.copytree(ROOT / "graphs", "graphs")
    quiet = os.environ | {"LANGGRAPH_CLI_NO_ANALYTICS": "1", "LANGGRAPH_NO_VERSION_CHECK": "true"}
    command = [Path(sys.executable).with_name("langgraph"), "dev", "--no-browser", "--no-reload"]
    client = httpx.Client(base_url=f"http://127.0.0.1:{free_port}", timeout=180)

    def is_up():
        assert server.poll() is None, Path("server.log").read_text()
        try:
            return client.get("/ok").is_success
        except httpx.ConnectError:
            return False

    with Path("server.log").open("w") as log, client:
        server = subprocess.Popen([*command, "--port", str(free_port)], env=quiet, stdout=log, stderr=log)
        try:
            wait_for(is_up)
            closed = {}
            for gate, gates in (("none", 0), ("triage:orchestrator", 6)):
                request = {
                    "assistant_id": "swarm",
                    "input": {"hops": {}},
                    "config": {"configurable": {"gate": gate}},
                }
                state = client.post("/runs/wait", json=request).json()
                assert "hops" in state, json.dumps(state)
                assert sum(hop["gated"] for hop in state["hops"].values()) == gates
                closed[gate] = [o["id"] for o in state["outcomes"] if o["action"] == "already_fixed"]
            endpoint.script = inventive
            reports = {}
            for gated in ([], ["retrieval"]):
                request = {
                    "assistant_id": "prose_swarm",
                    "input": {"tickets": [{"id": "T-1", "title": "The valve sticks."}]},
                    "config": {"configurable": {"gated": gated}},
                }
                state = client.post("/runs/wait", json=request).json()
                assert "report" in state, json.dumps(state)
                reports[len(gated)] = state["report"]
        finally:
            server.terminate()
            server.wait()
    assert INVENTION in reports[0] and INVENTION not in reports[1]
    assert "LP-2001" in closed["none"]
    assert "LP-2001" not in closed["triage:orchestrator"]
    assert "LP-2006" in closed["triage:orchestrator"]
