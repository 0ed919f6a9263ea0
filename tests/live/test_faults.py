"""What a misbehaving endpoint does to a run."""

import threading
import time
from dataclasses import replace
from email.utils import formatdate
from pathlib import Path

import pytest

from tests.stand_in import agreeable, completion, error, material, stand_in
from triage_swarm.agents import prompts
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.agents.model import ATTEMPTS, ATTEMPTS_WHILE_BUSY, ChatModel, ModelFault
from triage_swarm.cli.main import main
from triage_swarm.errors import UserError
from triage_swarm.graph.swarm import run_swarm

pytestmark = pytest.mark.enable_socket

SOON = {"retry-after-ms": "1"}
KEY = "sk-the-users-secret-key"


def too_slow(request):
    time.sleep(1.2)
    return agreeable(request)


# What the server does, the cause that the ticket's reason gives, and how often the call is tried.
FAULTS = {
    "time-out": (too_slow, "in time", ATTEMPTS),
    "429": ((429, SOON, "{}"), "limiting the rate", ATTEMPTS_WHILE_BUSY),
    "500": ((500, SOON, f'{{"error": "we crashed on {KEY}"}}'), "we crashed", ATTEMPTS),
    "400": ((400, {}, '{"error": "context length exceeded"}'), "context length", 1),
    "403": (error(403, "blocked by a guardrail"), "forbade", 1),
    "OpenRouter's moderation": (error(403, "flagged", code=403, metadata={"reasons": ["x"]}), "filter", 1),
    "OpenRouter's late error": (error(200, "provider is down", code=502), "provider is down", ATTEMPTS),
    "Azure's prompt filter": (error(400, "filtered", code="content_filter"), "content filter", 1),
    "filtered reply": (completion(None, "content_filter"), "content filter", 1),
    "refusal": (completion(None, refusal="I cannot help with that."), "I cannot help", 1),
    "all spent on thinking": (completion("", "length", reasoning="Hmm"), "token limit", ATTEMPTS),
    "truncated": (completion('{"queue":', "length"), "token limit", ATTEMPTS),
    "empty": ("", "empty", ATTEMPTS),
    "prose": ("Sure! Here is what I think.", "not the JSON", ATTEMPTS),
    "wrong schema": ('{"queue": "nowhere", "priority": "low"}', "not the JSON", ATTEMPTS),
    "no choices": ((200, {}, '{"choices": []}'), "failed", ATTEMPTS),
    "cut off": ((200, {"content-length": "999"}, "{"), "failed", ATTEMPTS),
    "not JSON": (
        (200, {"content-type": "text/html"}, "<html>a proxy's page</html>"),
        "a proxy's page",
        ATTEMPTS,
    ),
}


def ask(server, **settings):
    model = ChatModel(Endpoint(base_url=server.url, model="m", **settings))
    return model.ask("summarizer", prompts.digest_line("One."), prompts.Statement).sentence


def triage(desk, server, **settings):
    return run_swarm(desk, ChatModel(Endpoint(base_url=server.url, model="m", api_key=KEY, **settings)), {})


def about_the_mind_map(request):
    return "mind map" in material(request) and "You route" in request["messages"][0]["content"]


@pytest.mark.parametrize("fault", FAULTS)
def test_one_ticket_goes_to_a_person_and_the_rest_go_on(desk, fault, quick_retries):
    reply, cause, tries = FAULTS[fault]

    def script(request):
        if not about_the_mind_map(request):
            return agreeable(request)
        return reply(request) if callable(reply) else reply

    with stand_in(script) as server:
        run = triage(desk, server, timeout=1 if fault == "time-out" else 60)
    assert [outcome.id for outcome in run.outcomes] == list(desk.tickets)
    [failed] = [outcome for outcome in run.outcomes if "Needs a person" in outcome.reason]
    assert (failed.id, failed.action) == ("LP-2016", "escalate")
    assert cause in failed.reason
    asked = sum(map(about_the_mind_map, server.requests))
    # The first call of a kind that is rejected is also offered with fewer settings.
    assert asked == tries or (fault, asked) == ("400", 4)
    assert KEY not in run.model_dump_json()


@pytest.mark.parametrize(
    "role", ["You read support", "You match", "You tell", "morning digest for", "You triage"]
)
def test_a_fault_in_any_agent_sends_its_tickets_to_a_person(desk, role):
    def script(request):
        hit = role in request["messages"][0]["content"] and "crash" in material(request).lower()
        return "" if hit else agreeable(request)

    # Retrieval's model is asked to choose only where records tie.
    tied = replace(desk, match=lambda lookups: [found * 2 for found in desk.match(lookups)])
    with stand_in(script) as server:
        outcomes = {outcome.id: outcome for outcome in triage(tied, server).outcomes}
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
    "busy",
    [
        error(503, "Loading model", code=503, type="unavailable_error"),
        error(429, "Rate limit reached", code="rate_limit_exceeded"),
        error(529, "Overloaded"),
        error(200, "Rate limited upstream", code=429),
    ],
)
def test_a_busy_endpoint_is_waited_out(busy, quick_retries, caplog):
    with stand_in(lambda request: busy if sum(quick_retries) < 200 else agreeable(request)) as server:
        assert ask(server) == "One."
    assert quick_retries[:7] == [1, 2, 4, 8, 16, 30, 30]
    assert "Waiting 30 s" in caplog.text


def test_retry_after_may_be_a_date(quick_retries):
    busy = error(429, "slow down", {"retry-after": formatdate(time.time() + 90, usegmt=True)})
    with stand_in(lambda request: agreeable(request) if quick_retries else busy) as server:
        ask(server)
    assert quick_retries == [pytest.approx(90, abs=10)]


@pytest.mark.parametrize(
    ("reply", "cause", "most_requests"),
    [
        (error(401, KEY), "refused the key", 1),
        (error(404, KEY), "does not serve", 1),
        (error(402, "Insufficient credits", code=402), "out of credit", 1),
        (error(429, "You exceeded your current quota", code="insufficient_quota"), "out of credit", 1),
        (error(429, "Daily limit", {"retry-after": "7200"}), "a wait of 120 minutes", 1),
        (error(403, "Your region is not supported"), "in a row.*Your region", 8),
        ((400, {}, '[{"error": {"code": 400, "message": "API key not valid."}}]'), "key not valid", 8 * 4),
        (error(500, KEY), "in a row", 8 * ATTEMPTS),
        (error(503, KEY), "in a row.*loading", 8 * ATTEMPTS_WHILE_BUSY),
        (completion("", "length"), "in a row.*token limit", 8 * ATTEMPTS),
    ],
)
def test_a_broken_endpoint_stops_the_run_with_the_cause(desk, quick_retries, reply, cause, most_requests):
    with stand_in(lambda request: reply) as server, pytest.raises(UserError, match=cause) as stop:
        triage(desk, server, concurrency=1)
    assert KEY not in str(stop.value)
    assert len(server.requests) == most_requests


def test_a_dead_endpoint_stops_the_run(desk, quick_retries):
    with stand_in() as server:
        pass
    with pytest.raises(UserError, match=r"cannot be reached \(Connection refused\)"):
        triage(desk, server)


def test_a_spike_of_flagged_tickets_does_not_stop_the_run(desk):
    flagged = FAULTS["OpenRouter's moderation"][0]
    with stand_in(
        lambda r: flagged if "You route" in r["messages"][0]["content"] else agreeable(r)
    ) as server:
        run = triage(desk, server)
    assert ["content filter" in outcome.reason for outcome in run.outcomes] == [True] * 20


def test_a_trickling_reply_times_out_and_is_hung_up_on(quick_retries, wait_for):
    hung_up = []

    def trickle():
        try:
            while True:
                yield " "
                time.sleep(0.02)
        finally:
            hung_up.append(True)

    with stand_in(lambda request: (200, {}, trickle())) as server:
        with pytest.raises(ModelFault, match="in time"):
            ask(server, timeout=0.5)
        wait_for(lambda: len(hung_up) == len(server.requests) > 0, seconds=10)


@pytest.mark.needs_models
@pytest.mark.parametrize("fault", ["prose", "refusal", "all spent on thinking", "400"])
def test_a_run_that_could_use_no_reply_exits_2_with_the_cause(endpoint, small_run, capsys, fault):
    reply, cause, _ = FAULTS[fault]
    endpoint.script = lambda request: reply
    assert main(small_run) == 2
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert not Path("triage-out/triage.csv").exists()


@pytest.mark.needs_models
def test_stored_replies_count_as_used(endpoint, small_run):
    endpoint.script = lambda request: "" if "invoice" in material(request) else agreeable(request)
    assert main(small_run) == main(small_run) == 0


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
