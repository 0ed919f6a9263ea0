"""Nothing secret in the endpoint's address reaches an output, however a server echoes it."""

import base64
import html
import json
import logging
import traceback
from pathlib import Path
from urllib.parse import quote, quote_plus, unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_openai import ChatOpenAI

from tests.stand_in import agreeable, error, material, stand_in
from triage_swarm.agents import prompts
from triage_swarm.agents.endpoint import Endpoint
from triage_swarm.agents.model import ChatModel
from triage_swarm.agents.redaction import credentials_in, redacted
from triage_swarm.cli.main import main
from triage_swarm.errors import UserError
from triage_swarm.replay.recording import Recording

pytestmark = pytest.mark.enable_socket

USER, PASSWORD, TOKEN = "marigold", "tulip@/pétunia", "begonia+fuchsia="
BASIC = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
TELLTALES = ["marigold", "tulip", "tunia", "begonia", "fuchsia", BASIC[:12]]
ENCODINGS = [str, repr, json.dumps, html.escape, quote, quote_plus]


def with_credentials(url):
    return url.replace("//", f"//{USER}:{quote(PASSWORD, safe='')}@") + f"?code={quote_plus(TOKEN)}"


def echo(request, status):
    header = request.headers["authorization"]
    login = base64.b64decode(header.split()[1]).decode()
    said = f"no route {request.path} ({unquote(request.path)}) for {header}, {login}, {quote(login)}"
    return error(status, said)


def leaks(*texts, folder="."):
    files = [path.read_bytes().decode(errors="replace") for path in Path(folder).rglob("*") if path.is_file()]
    return [word for word in TELLTALES if any(word in text for text in (*texts, *files))]


def ask(model):
    return model.ask("summarizer", prompts.digest_line("One."), prompts.Statement)


@pytest.mark.needs_models
@pytest.mark.parametrize(("status", "exit_status"), [(200, 0), (400, 0), (500, 0), (401, 2)])
def test_no_output_of_a_run_holds_them(
    endpoint, small_run, monkeypatch, capfd, caplog, quick_retries, status, exit_status
):
    caplog.set_level(logging.INFO)
    endpoint.script = lambda r: echo(r, status) if "invoice" in material(r) else agreeable(r)
    monkeypatch.setenv("OPENAI_BASE_URL", with_credentials(endpoint.url))
    assert main([*small_run, "--json"]) == exit_status
    sent = endpoint.requests[0]
    assert sent.headers["authorization"] == f"Basic {BASIC}"
    assert sent.path == f"/v1/chat/completions?code={quote_plus(TOKEN)}"
    printed = capfd.readouterr()
    assert "no route [secret]" in printed.err
    assert leaks(*printed, caplog.text) == []


@pytest.mark.parametrize("own_model", [False, True])
def test_no_traceback_holds_them(tmp_path, own_model):
    with stand_in(lambda request: echo(request, 401)) as server, pytest.raises(UserError) as stop:
        url = with_credentials(server.url)
        if own_model:
            ask(ChatModel(ChatOpenAI(base_url=url, api_key="none")))
        ask(ChatModel(Endpoint(base_url=url, model="m")))
    assert leaks(*traceback.format_exception(stop.value), folder=tmp_path) == []


def test_an_error_with_status_200_is_not_recorded(tmp_path, quick_retries):
    with stand_in(lambda request: echo(request, 200)) as server:
        recording = Recording("test", tmp_path, Endpoint(base_url=with_credentials(server.url), model="m"))
        with recording.playing(), pytest.raises(UserError, match="again to go on") as stop:
            ask(recording.model())
    assert recording.chat.lines() == []
    assert leaks(str(stop.value), folder=tmp_path) == []


@pytest.mark.parametrize(
    "url",
    [
        "http://marigold:tulip/x@127.0.0.1/v1",
        "http://marigold:123/tulip@127.0.0.1/v1",
        "http://marigold:123?tulip@127.0.0.1/v1",
        "http://marigold:123#tulip@127.0.0.1/v1",
        "http://marigold:tulip@[::1/v1",
        "marigold:tulip@127.0.0.1/v1",
    ],
)
def test_an_address_that_cannot_be_read_is_refused_and_not_quoted(url, tmp_path):
    with pytest.raises(ValueError, match="percent-encoded") as stop:
        Endpoint(base_url=url, model="m")
    assert leaks(str(stop.value), folder=tmp_path) == []


@given(
    middle=st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), max_size=6),
    encodings=st.lists(st.sampled_from(ENCODINGS), max_size=2),
    place=st.sampled_from(["http://%s@host/v1", "http://me:%s@host/v1", "http://host/v1?a=1&key=%s"]),
)
def test_a_secret_is_hidden_in_every_encoding(middle, encodings, place):
    echoed = secret = f"tulip{middle}begonia"
    for encode in encodings:
        echoed = encode(echoed)
    shown = redacted(f"unknown login {echoed} here", credentials_in(place % quote(secret, safe="")))
    assert "tulip" not in shown and "begonia" not in shown
    assert shown.endswith(" here")


def test_part_of_a_secret_is_hidden_and_a_short_one_spoils_no_word():
    secrets = ["sk-0123456789abcdef", "x"]
    assert redacted("key sk-012345... exceeds x", secrets) == "key [secret] exceeds [secret]"
