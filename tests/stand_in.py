"""A scripted chat endpoint on loopback, for testing plumbing. It never feeds a cassette that ships."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def material(request):
    return request["messages"][-1]["content"]


def agreeable(request):
    """Say yes to everything, repeat what was given, and route to the first queue at the lowest priority."""
    fields = request["response_format"]["json_schema"]["schema"]["properties"]
    if "answer" in fields:
        return json.dumps({"answer": "yes"})
    if "sentence" in fields:
        said = material(request).splitlines()[0].removeprefix("Note: ").removeprefix("Help page: ")
        said = said.replace("Ticket: ", "Customers report: ").replace(": Fixed", " fixed")
        return json.dumps({"sentence": said, "confidence": "high"})
    options = {name: field.get("enum") or [field["const"]] for name, field in fields.items()}
    return json.dumps({"queue": options["queue"][0], "priority": options["priority"][-1]})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        reply = self.server.script(request)
        if isinstance(reply, str):
            choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": reply}}
            usage = {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12}
            reply = (
                200,
                {"set-cookie": "session=cookie-secret"},
                json.dumps({"choices": [choice], "usage": usage}),
            )
        status, headers, body = reply
        with suppress(ConnectionError):  # the client timed out or was killed, as the test intended
            self.send_response(status)
            for name, value in {"content-type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def stand_in(script=agreeable):
    """`script` maps a request to the reply's text, or to (status, headers, body)."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.script, server.requests = script, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
