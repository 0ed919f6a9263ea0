from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest_socket import enable_socket

from tests.report.serving import serving
from triage_swarm.cli.explore_checks import cut_at
from triage_swarm.cli.explore_server import ExploreServer
from triage_swarm.errors import UserError

pytestmark = pytest.mark.enable_socket


class NotDownloaded:
    def score(self, pairs):
        raise UserError("the model could not be downloaded")


@pytest.fixture(scope="module")
def server():
    enable_socket()
    with serving(NotDownloaded()) as server:
        yield server


def ask(server, path, fields=None, **headers):
    with closing(HTTPConnection(*server.server_address)) as connection:
        connection.request("POST" if fields else "GET", path, fields and urlencode(fields), headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def test_it_listens_on_loopback_and_answers_to_both_its_names(server):
    assert server.server_address[0] == "127.0.0.1"
    for host in (f"127.0.0.1:{server.server_port}", f"localhost:{server.server_port}"):
        assert ask(server, "/replay", {"gate": "all"}, Host=host, Origin=f"http://{host}")[0] == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.invalid:{port}"},
        {"Host": "other.invalid:{port}", "Origin": "http://other.invalid:{port}"},
        {"Host": "localhost.other.invalid:{port}"},
        {"Host": ""},
        {"Origin": "http://other.invalid"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_other_origins_and_host_names_are_refused(server, headers):
    headers = {name: value.format(port=server.server_port) for name, value in headers.items()}
    assert ask(server, "/", **headers)[0] == 403
    assert ask(server, "/replay", {"gate": "all"}, **headers)[0] == 403


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"gate": "a:b"}, "is not an edge"),
        ({"gate": "all", "lie": "white"}, "no lie named"),
        ({"lie": "negated"}, "setting is empty"),
        ({"gate": "graphs/all.toml"}, "must be a preset"),
    ],
)
def test_a_bad_request_is_told_why(server, fields, message):
    status, text = ask(server, "/replay", fields)
    assert status == 400 and message in text


@pytest.mark.parametrize("query", ["gate=a:b", "gate=", "lie=white", "gate=graphs/all.toml"])
def test_a_bad_address_is_told_why(server, query):
    status, text = ask(server, f"/?{query}")
    assert status == 400 and text.startswith("That did not work: ")


@given(st.text(max_size=20), st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20)).map(sorted)))
def test_marking_a_reply_changes_no_text_and_marks_only_the_spans(text, spans):
    pieces = list(cut_at(text, spans))
    assert "".join(piece for piece, _ in pieces) == text
    marks = [marked for piece, marked in pieces for _ in piece]
    assert marks == [any(start <= at < end for start, end in spans) for at in range(len(text))]


def test_an_oversized_request_is_refused_unread(server):
    assert ask(server, "/check", {"text": "x"}, **{"Content-Length": "300000"})[0] == 400


def test_no_file_is_served(server):
    assert ask(server, "/pyproject.toml")[0] == 404


def test_without_the_model_a_claim_gets_a_message_and_no_verdict(server):
    status, text = ask(server, "/check", {"text": "Deleted notes come back.", "source": "help/notes.md"})
    assert status == 400 and "could not be downloaded" in text
    status, text = ask(server, "/check", {"text": "Deleted notes come back."})
    assert status == 200 and "cites nothing" in text


def test_a_taken_port_is_a_clear_error(server):
    with pytest.raises(UserError, match="choose another --port"):
        ExploreServer(server.explorer, "none", "", server.server_port)
