"""A scripted chat endpoint on loopback, for testing plumbing. It never feeds a cassette that ships."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def material(request):
    return request["messages"][-1]["content"]


def schema_of(request):
    if "response_format" in request:
        return request["response_format"]["json_schema"]["schema"]
    return json.loads(request["messages"][0]["content"].rpartition("schema: ")[2])


def agreeable(request):
    """Say yes to everything, repeat what was given, and route to the first queue at the lowest priority."""
    fields = schema_of(request)["properties"]
    if "answer" in fields:
        return json.dumps({"answer": "yes"})
    if "record" in fields:
        return json.dumps({"record": "A"})
    if "problem" in fields:
        title = material(request).removeprefix("Ticket: ").partition(" - ")[0]
        unknown = {"version": "", "platform": "unknown", "up_to_date": False, "second_problem": False}
        return json.dumps({"problem": title, "kind": "bug", **unknown, "emergency": "none"})
    if "sentence" in fields:
        said = material(request).splitlines()[0].removeprefix("Note: ").removeprefix("Help page: ")
        said = said.replace("Ticket: ", "Customers report: ").replace(": Fixed", " fixed")
        return json.dumps({"sentence": said, "confidence": "high"})
    options = {name: field.get("enum") or [field["const"]] for name, field in fields.items()}
    return json.dumps({"queue": options["queue"][0], "priority": options["priority"][-1]})


def completion(content, finish_reason="stop", **message):
    message = {"role": "assistant", "content": content, **message}
    body = {
        "choices": [{"index": 0, "finish_reason": finish_reason, "message": message}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12},
    }
    return 200, {"set-cookie": "session=cookie-secret"}, json.dumps(body)


def error(status, message, headers=None, **fields):
    return status, headers or {}, json.dumps({"error": {"message": message, **fields}})


class Request(dict):
    """The JSON body, with the `path` and `headers` that it came with."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = Request(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        request.path, request.headers = self.path, self.headers
        self.server.requests.append(request)
        reply = self.server.script(request)
        status, headers, body = completion(reply) if isinstance(reply, str) else reply
        with suppress(ConnectionError):  # the client timed out or was killed, as the test intended
            self.send_response(status)
            for name, value in {"content-type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            for part in [body] if isinstance(body, str) else body:
                self.wfile.write(part.encode())

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64


@contextmanager
def stand_in(script=agreeable):
    """`script` maps a request to the reply's text, or to (status, headers, body or its parts)."""
    with Server(("127.0.0.1", 0), Handler) as server:
        server.script, server.requests = script, []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
