"""Ctrl-C stops the calls, in a real process."""

import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from tests.stand_in import agreeable, error
from triage_swarm.agents.endpoint import CONCURRENCY
from triage_swarm.cli.main import main

pytestmark = [pytest.mark.enable_socket, pytest.mark.needs_models]

LIBRARY = """
from pathlib import Path
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.agents.model import ChatModel
from triage_swarm.evidence.corpus import read_corpus
from triage_swarm.evidence.exports import read_export
from triage_swarm.graph.queue import user_desk
from triage_swarm.graph.swarm import run_swarm

desk = user_desk(read_export("{1}").tickets, read_corpus(Path("{3}")))
try:
    run_swarm(desk, ChatModel(Endpoint.from_environment()), {{}})
except KeyboardInterrupt:
    raise SystemExit(130)
"""


def interrupt(endpoint, words, role, while_waiting):
    """Press Ctrl-C once every slot holds a call by `role`. Return how many calls went out after that."""
    stuck, over = threading.Semaphore(0), threading.Event()

    def script(request):
        if role not in request["messages"][0]["content"]:
            return agreeable(request)
        stuck.release()
        if while_waiting == "to retry":
            return error(429, "slow down", {"retry-after": "100"})
        over.wait()
        return agreeable(request)

    endpoint.script = script
    with subprocess.Popen(
        [sys.executable, *words],
        stderr=subprocess.PIPE,
        text=True,
        # A test runner in the background may have been told to ignore the signal.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert all(stuck.acquire(timeout=120) for _ in range(CONCURRENCY))
            # Python misses a signal that lands just as its main thread goes to wait on a lock.
            time.sleep(1)
            before = len(endpoint.requests)
            process.send_signal(signal.SIGINT)
            complaints = process.communicate(timeout=20)[1]
        finally:
            process.kill()
            over.set()
    assert process.returncode == 130
    assert "Traceback" not in complaints
    return len(endpoint.requests) - before


@pytest.mark.parametrize(
    ("role", "while_waiting"),
    [("You tell colleagues", "for a reply"), ("You route", "for a reply"), ("You route", "to retry")],
)
def test_no_call_goes_out_after_ctrl_c_and_the_run_can_go_on(endpoint, run_command, role, while_waiting):
    command = [*run_command, "--gate", "none"]
    assert interrupt(endpoint, ["-m", "triage_swarm", *command], role, while_waiting) == 0
    endpoint.script = agreeable
    assert main(command) == 0
    assert "Needs a person" not in Path("triage-out/triage.csv").read_text(encoding="utf-8")


def test_the_library_stops_too(endpoint, run_command):
    assert interrupt(endpoint, ["-c", LIBRARY.format(*run_command)], "You route", "for a reply") == 0
