"""What a misbehaving endpoint does to a run."""

import threading
import time

import pytest

from tests.stand_in import agreeable, material, stand_in
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.agents.model import ATTEMPTS, ChatModel
from triage_swarm.errors import UserError
from triage_swarm.graph.swarm import run_swarm

pytestmark = pytest.mark.enable_socket

SOON = {"retry-after-ms": "1"}
KEY = "sk-the-users-secret-key"


def too_slow(request):
    time.sleep(1.2)
    return agreeable(request)


FAULTS = {
    "time-out": too_slow,
    "429": lambda request: (429, SOON, "{}"),
    "500": lambda request: (500, SOON, f'{{"error": "we crashed on {KEY}"}}'),
    "400": lambda request: (400, {}, '{"error": "context length exceeded"}'),
    "empty": lambda request: "",
    "truncated": lambda request: agreeable(request)[:9],
    "prose": lambda request: "Sure! Here is what I think.",
    "wrong schema": lambda request: '{"queue": "nowhere", "priority": "low"}',
    "no choices": lambda request: (200, {}, '{"choices": []}'),
    "cut off": lambda request: (200, {"content-length": "999"}, "{"),
    "not JSON": lambda request: (200, {"content-type": "text/html"}, "<html>a proxy's page</html>"),
}


def triage(desk, server, **settings):
    return run_swarm(desk, ChatModel(Endpoint(base_url=server.url, model="m", api_key=KEY, **settings)), {})


def about_the_mind_map(request):
    return "mind map" in material(request) and "You route" in request["messages"][0]["content"]


@pytest.mark.parametrize("fault", FAULTS)
def test_one_ticket_goes_to_a_person_and_the_rest_go_on(desk, fault):
    with stand_in(lambda r: (FAULTS[fault] if about_the_mind_map(r) else agreeable)(r)) as server:
        run = triage(desk, server, timeout=1 if fault == "time-out" else 60)
    assert [outcome.id for outcome in run.outcomes] == list(desk.tickets)
    assert [(o.id, o.action) for o in run.outcomes if "Needs a person" in o.reason] == [
        ("LP-2016", "escalate")
    ]
    assert 1 <= sum(map(about_the_mind_map, server.requests)) <= ATTEMPTS
    assert KEY not in run.model_dump_json()


@pytest.mark.parametrize(
    "role", ["You read support", "You match", "You tell", "morning digest for", "You triage"]
)
def test_a_fault_in_any_agent_sends_its_tickets_to_a_person(desk, role):
    def script(request):
        hit = role in request["messages"][0]["content"] and "crash" in material(request).lower()
        return "" if hit else agreeable(request)

    with stand_in(script) as server:
        outcomes = {outcome.id: outcome for outcome in triage(desk, server).outcomes}
    assert "Needs a person" in outcomes["LP-2001" if role == "You read support" else "LP-2006"].reason
    assert outcomes["LP-2008"].action == "already_fixed"


def test_retry_after_is_honoured(desk):
    times = []

    def script(request):
        if about_the_mind_map(request):
            times.append(time.monotonic())
        return (
            (429, {"retry-after": "1"}, "{}")
            if about_the_mind_map(request) and len(times) == 1
            else agreeable(request)
        )

    with stand_in(script) as server:
        run = triage(desk, server)
    assert times[1] - times[0] >= 1
    assert not [outcome for outcome in run.outcomes if "Needs a person" in outcome.reason]


@pytest.mark.parametrize(
    ("status", "cause"), [(401, "refused the key"), (404, "does not serve"), (503, "in a row")]
)
def test_a_broken_endpoint_stops_the_run_with_the_cause(desk, status, cause):
    with (
        stand_in(lambda request: (status, SOON, f'"{KEY}"')) as server,
        pytest.raises(UserError, match=cause) as stop,
    ):
        triage(desk, server, concurrency=1)
    assert KEY not in str(stop.value)
    assert len(server.requests) <= (1 if status < 500 else 8 * ATTEMPTS)


def test_a_dead_endpoint_stops_the_run(desk):
    with stand_in() as server:
        pass
    with pytest.raises(UserError, match="cannot be reached"):
        triage(desk, server)


def test_calls_in_flight_are_bounded(desk):
    room, crowded = threading.Semaphore(2), []

    def script(request):
        if room.acquire(blocking=False):
            time.sleep(0.005)
            room.release()
        else:
            crowded.append(request)
        return agreeable(request)

    with stand_in(script) as server:
        triage(desk, server, concurrency=2)
    assert server.requests and not crowded
