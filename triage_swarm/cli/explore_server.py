"""Serve `explore` on loopback, to its own page only."""

from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from triage_swarm.cli.explorer import Explorer
from triage_swarm.errors import UserError, os_problem
from triage_swarm.report.page.render import policy

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 200_000


class ExploreServer(ThreadingHTTPServer):
    """Port 0 takes any free port. `first_page` is what a visit, or a reload, starts from."""

    def __init__(self, explorer: Explorer, first_page: str, port: int = 0) -> None:
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except (OSError, OverflowError) as error:
            reason = os_problem(error) if isinstance(error, OSError) else "ports go from 0 to 65535"
            raise UserError(f"cannot listen on port {port} ({reason}); choose another --port") from error
        self.explorer, self.first_page = explorer, first_page
        self.url = f"http://{LOOPBACK}:{self.server_port}/"
        # Browsers leave the default port out.
        self.hosts = [f"{name}:{self.server_port}".removesuffix(":80") for name in (LOOPBACK, "localhost")]


class _Handler(BaseHTTPRequestHandler):
    server: ExploreServer
    timeout = 30

    def do_GET(self) -> None:
        if not self._is_from_own_page():
            self._refuse()
        elif urlsplit(self.path).path == "/":
            self._send(HTTPStatus.OK, self.server.first_page)
        else:
            self._send(HTTPStatus.NOT_FOUND, "There is no such page.")

    def do_POST(self) -> None:
        if not self._is_from_own_page():
            return self._refuse()
        explorer = self.server.explorer
        try:
            form = self._form()
            if self.path == "/replay":
                self._send(
                    HTTPStatus.OK, explorer.replay(_no_file(form.get("gate", "")), form.get("lie", ""))
                )
            elif self.path == "/check":
                fields = (form.get(name, "") for name in ("text", "source", "quote"))
                self._send(HTTPStatus.OK, explorer.check(*fields))
            else:
                self._send(HTTPStatus.NOT_FOUND, "There is no such page.")
        except UserError as error:
            self._send(HTTPStatus.BAD_REQUEST, f"That did not work: {error}")
        return None

    def _is_from_own_page(self) -> bool:
        """Another site can post to loopback, or point a name of its own at it. These two headers tell."""
        host = self.headers.get("Host", "").lower()
        return host in self.server.hosts and self.headers.get("Origin") in (None, f"http://{host}")

    def _refuse(self) -> None:
        self._send(HTTPStatus.FORBIDDEN, f"This server answers only its own page, at {self.server.url}")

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
