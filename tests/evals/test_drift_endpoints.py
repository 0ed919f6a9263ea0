"""`eval drift` records and replays, whether an endpoint gives token probabilities, omits or refuses them."""

import json
import math

import pytest

from tests.stand_in import completion, error, stand_in
from triage_swarm.cli.main import main

pytestmark = pytest.mark.enable_socket

TINY = """approvals = [7]
claims_per_cell = 2
stale_claims = 1
pairs = 1
generations = 1
claims_per_generation = 2
samples = 2
"""


def begins_with(chances):
    status, headers, body = completion("Yes", "length")
    reply = json.loads(body)
    likeliest = [{"token": token, "logprob": math.log(chance)} for token, chance in chances.items()]
    reply["choices"][0]["logprobs"] = {"content": [{**likeliest[0], "top_logprobs": likeliest}]}
    return status, headers, json.dumps(reply)


@pytest.fixture
def command(no_user_settings, monkeypatch, tmp_path):
    (tmp_path / "tiny.toml").write_text(TINY)
    monkeypatch.setenv("TRIAGE_SWARM_MODEL", "scripted")
    return ["eval", "drift", "--design", str(tmp_path / "tiny.toml"), "--cassettes", str(tmp_path), "--json"]


@pytest.mark.parametrize(
    ("first_token", "opened", "is_sampled"),
    [
        (begins_with({"No": 0.6, "Yes": 0.15, " yes": 0.05, "Not": 0.1}), 0.25, False),
        (begins_with({"<think>": 0.9, "Yes": 0.1}), 0.5, True),
        (completion("Yes", "length"), 0.5, True),
        (error(400, "logprobs is not supported"), 0.5, True),
    ],
    ids=["given", "of other words", "omitted", "refused"],
)
def test_a_recording_replays_to_the_same_result(
    command, monkeypatch, capsys, first_token, opened, is_sampled
):
    def script(request):
        return (
            first_token if request.get("logprobs") else json.dumps({"answer": ("yes", "no")[request["seed"]]})
        )

    with stand_in(script) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert main([*command, "--record"]) == 0
    recorded = json.loads(capsys.readouterr().out)
    assert {cell["opened"]["mean"] for cell in recorded["cells"]} == {opened}
    assert bool(recorded["questions_sampled"]) == is_sampled
    assert {request["temperature"] for request in server.requests[1:]} == {1 if is_sampled else 0}
    assert main(command) == 0
    assert json.loads(capsys.readouterr().out) == recorded


def test_a_model_that_cannot_answer_ends_the_eval_with_a_message(command, monkeypatch, capsys):
    with stand_in(lambda request: "Perhaps.") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert main([*command, "--record"]) == 2
    assert "not the JSON asked for" in capsys.readouterr().err
