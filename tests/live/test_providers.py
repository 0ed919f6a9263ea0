"""An address, a model and a key are enough for each provider. From Python, any chat model will do."""

import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.exceptions import ModelAuthenticationError
from langchain_core.language_models import SimpleChatModel
from langchain_core.messages import AIMessage

from tests.live.providers import KEY, PROVIDERS, THOUGHT, openai_reasoning
from tests.stand_in import agreeable, error, stand_in
from triage_swarm.agents import prompts
from triage_swarm.agents.connection import Connection
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.agents.model import ChatModel, ModelFault
from triage_swarm.agents.reply_parsing import UnusableReply, read_reply
from triage_swarm.cli.main import main
from triage_swarm.errors import UserError
from triage_swarm.graph.swarm import run_swarm
from triage_swarm.replay.recording import Recording

pytestmark = pytest.mark.enable_socket


def reword(model, text="One."):
    return model.ask("summarizer", prompts.digest_line(text), prompts.Statement).sentence


def model_at(server):
    return ChatModel(Endpoint(base_url=server.url, model="m"))


@pytest.mark.needs_models
@pytest.mark.parametrize("name", PROVIDERS)
def test_run_works_with_an_address_a_model_and_a_key(endpoint, small_run, monkeypatch, capsys, name):
    endpoint.script = provider = PROVIDERS[name]
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url.removesuffix("/v1") + provider.root + provider.typed)
    monkeypatch.setenv("TRIAGE_SWARM_MODEL", provider.model)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert main([*small_run, "--gate", "none", "--json"]) == 0
    printed = capsys.readouterr()
    outcomes = [json.loads(line) for line in printed.out.splitlines()]
    assert (outcomes[0]["action"], outcomes[0]["priority"]) == ("already_fixed", "low")
    assert "Failed calls" not in printed.err


def test_a_live_request_holds_no_seed_and_no_token_limit():
    with stand_in() as server:
        reword(model_at(server))
    [request] = server.requests
    assert set(request) == {"model", "messages", "stream", "temperature", "response_format"}
    assert request["temperature"] == 0


def test_a_recording_keeps_its_fixed_settings(tmp_path):
    with stand_in() as server:
        with Recording("test", tmp_path, Endpoint(base_url=server.url, model="m")).playing() as recording:
            reword(recording.model(temperature=0.7, seed=3))
        [request] = server.requests
    assert (request["temperature"], request["seed"], request["max_tokens"]) == (0.7, 3, 160)


def test_what_a_server_rejects_is_not_offered_again():
    with stand_in(openai_reasoning) as server:
        model = model_at(server)
        assert [reword(model, text) for text in ("One.", "Two.", "Three.")] == ["One.", "Two.", "Three."]
    assert ["temperature" in request for request in server.requests] == [True, False, False, False]
    assert all("response_format" in request for request in server.requests)


def test_one_rejected_ticket_costs_the_others_no_setting():
    with stand_in(lambda r: error(400, "no") if "Bad." in str(r) else agreeable(r)) as server:
        model = model_at(server)
        with pytest.raises(ModelFault, match="rejected"):
            reword(model, "Bad.")
        reword(model)
    assert {"temperature", "response_format"} <= server.requests[-1].keys()


def test_a_server_that_ignores_the_schema_gets_it_in_words():
    def script(request):
        return agreeable(request) if "schema" in request["messages"][0]["content"] else "One."

    with stand_in(script) as server:
        assert reword(model_at(server)) == "One."


class Homemade(SimpleChatModel):
    """No tools, no structured output, and nothing of OpenAI's."""

    script: object = agreeable
    _llm_type = property(lambda self: "homemade")

    def _call(self, messages, stop=None, run_manager=None):
        return self.script({"messages": [{"content": message.text} for message in messages]})


def test_any_langchain_chat_model_triages_as_an_endpoint_does(desk):
    with stand_in() as server:
        expected = run_swarm(desk, model_at(server), {})
    assert run_swarm(desk, Homemade(), {}) == expected


def test_another_models_errors_are_sorted_by_langchains_types(desk):
    def script(request):
        raise ModelAuthenticationError("invalid x-api-key")

    with pytest.raises(UserError, match="Homemade.*refused the key"):
        run_swarm(desk, Homemade(script=script), {})


def test_another_model_is_timed_out_too(quick_retries):
    with pytest.raises(ModelFault, match="in time"):
        reword(ChatModel(Connection(Homemade(script=lambda request: time.sleep(2)), timeout=0.05)))


@given(
    sentence=st.text(min_size=1) | st.just("A {ticket} with <think> and </think> in ```it```"),
    thought=st.sampled_from(["", f"<think>{THOUGHT}</think>\n", f"{THOUGHT}\n</think>"]),
    frame=st.sampled_from(["%s", "\n%s\n", "```json\n%s\n```", "Here it is: %s Is that all?"]),
)
def test_the_answer_is_found_whatever_stands_around_it(sentence, thought, frame):
    reply = prompts.Statement(sentence=sentence, confidence="low")
    assert read_reply(AIMessage(thought + frame % reply.model_dump_json()), prompts.Statement) == reply


@pytest.mark.parametrize(
    ("text", "finish_reason"),
    [
        ('<think>Perhaps {"answer": "yes"}', "stop"),
        ('<think>Perhaps {"answer": "yes"}</think>', "stop"),
        ('Perhaps {"answer": "yes"}, but', "length"),
        ('Either {"answer": "yes"} or {"answer": "no"}', "stop"),
        ('{"answer": "yes"}', "content_filter"),
    ],
)
def test_a_draft_is_not_an_answer(text, finish_reason):
    with pytest.raises(UnusableReply):
        read_reply(AIMessage(text, response_metadata={"finish_reason": finish_reason}), prompts.YesNo)
