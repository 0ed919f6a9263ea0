"""Serve `explore` on loopback, to its own page only."""

from collections import defaultdict
from collections.abc import Callable
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from triage_swarm.cli.explorer import MAX_REQUEST_BYTES, Explorer
from triage_swarm.errors import UserError, os_problem
from triage_swarm.report.page.render import policy

LOOPBACK = "127.0.0.1"


class ExploreServer(ThreadingHTTPServer):
    """Port 0 takes any free port. `gate` and `lie` are for an address that names none."""

    def __init__(self, explorer: Explorer, gate: str, lie: str, port: int = 0) -> None:
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except (OSError, OverflowError) as error:
            reason = os_problem(error) if isinstance(error, OSError) else "ports go from 0 to 65535"
            raise UserError(f"cannot listen on port {port} ({reason}); choose another --port") from error
        self.explorer, self.gate, self.lie = explorer, gate, lie
        self.url = f"http://{LOOPBACK}:{self.server_port}/"
        # Browsers leave the default port out.
        self.hosts = [f"{name}:{self.server_port}".removesuffix(":80") for name in (LOOPBACK, "localhost")]


class _Handler(BaseHTTPRequestHandler):
    server: ExploreServer
    timeout = 30

    def do_GET(self) -> None:
        self._answer(self._page)

    def do_POST(self) -> None:
        self._answer(self._part_of_page)

    def _page(self) -> str | None:
        address = urlsplit(self.path)
        if address.path != "/":
            return None
        query = dict(parse_qsl(address.query, keep_blank_values=True))
        gate = _no_file(query["gate"]) if "gate" in query else self.server.gate
        return self.server.explorer.page(gate, query.get("lie", self.server.lie))

    def _part_of_page(self) -> str | None:
        explorer, form = self.server.explorer, defaultdict(str, self._form())
        match self.path:
            case "/replay":
                return explorer.replay(_no_file(form["gate"]), form["lie"])
            case "/check":
                return explorer.checks.claim(form["text"], form["source"], form["quote"])
            case "/reply":
                return explorer.checks.reply(form["reply"], form["evidence"], form["question"])
            case "/judge":
                return explorer.checks.judge_notice()
        return None

    def _answer(self, write: Callable[[], str | None]) -> None:
        if not self._is_from_own_page():
            self._send(HTTPStatus.FORBIDDEN, f"This server answers only its own page, at {self.server.url}")
            return
        try:
            html = write()
        except UserError as error:
            self._send(HTTPStatus.BAD_REQUEST, f"That did not work: {error}")
            return
        if html is None:
            self._send(HTTPStatus.NOT_FOUND, "There is no such page.")
        else:
            self._send(HTTPStatus.OK, html)

    def _is_from_own_page(self) -> bool:
        """Another site can post to loopback, or point a name of its own at it. These two headers tell."""
        host = self.headers.get("Host", "").lower()
        return host in self.server.hosts and self.headers.get("Origin") in (None, f"http://{host}")

    def _form(self) -> dict[str, str]:
        length = self.headers.get("Content-Length", "0")
        if not length.isdecimal() or len(length) > 9 or int(length) > MAX_REQUEST_BYTES:
            raise UserError(f"a request must state its length, and be at most {MAX_REQUEST_BYTES:,} bytes")
        return dict(parse_qsl(self.rfile.read(int(length)).decode(errors="replace")))

    def _send(self, status: HTTPStatus, text: str) -> None:
        body = text.encode(errors="replace")
        self.send_response(status)
        self.send_header(
            "Content-Type", f"text/{'html' if status == HTTPStatus.OK else 'plain'}; charset=utf-8"
        )
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Content-Security-Policy", f"{policy(served=True)}; frame-ancestors 'none'")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A line for every click would bury the address."""


def _no_file(gate: str) -> str:
    """On the command line a gate setting may name a TOML file. A request may not."""
    if "." in gate:
        raise UserError("the gate setting must be a preset, or edge names joined by commas")
    return gate
