"""A model server on loopback that answers as a test tells it to, in either API, streamed or not."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.models.wire import as_response, chat_chunks, response_events

LED = {
    "rationale": "Each of 200 fittings draws 60 W less for 2,500 hours.",
    "measure": "LED retrofit of office lighting",
    "measure_type": "led-retrofit",
    "citations": ["led-retrofit.md"],
    "affected_items": [{"code": "ENERGI-TOTAL-EL", "quantity": 300000, "unit_cost": 1.0}],
    "calculation": {
        "expression": "fittings * watts * hours / 1000 * price",
        "inputs": [
            {"name": "fittings", "value": 200, "source": "led-retrofit.md"},
            {"name": "watts", "value": 60, "source": "led-retrofit.md"},
            {"name": "hours", "value": 2500, "source": "led-retrofit.md"},
            {"name": "price", "value": 1.0, "source": "cost-baseline.json"},
        ],
    },
    "claimed_saving_nok": 30000,
}
APPROVE = {"verdict": "approve", "reason": "The figures mean what the proposal says."}
REJECT = {"verdict": "reject", "reason": "The hours are only estimated."}
UNSUPPORTED = {"answer": "unsupported", "rationale": "The offer names no load that would fall."}
HANG = object()


def call(name, **arguments):
    """A scripted tool call."""
    return {"call": {"name": name, "arguments": arguments}}


class Http(NamedTuple):
    status: int
    body: str | dict
    headers: dict | None = None


class Stream(NamedTuple):
    """Each event is sent as data, or as it stands if it is text. It may be made as it is sent."""

    events: object


class Completion(NamedTuple):
    content: str | dict | None
    finish_reason: str = "stop"
    message: dict | None = None
    usage: dict | str | None = "honest"


class Received(NamedTuple):
    path: str
    headers: dict
    body: dict

    @property
    def role(self):
        return "checker" if "You are the checker" in self.text else "proposer"

    @property
    def text(self):
        items = self.body.get("messages") or self.body["input"]
        return "\n".join(item.get("content") or item.get("output", "") for item in items)

    @property
    def is_responses(self):
        return self.path.endswith("/responses")

    @property
    def tokens(self):
        """Three bytes a token, with tools and schema: dearer than hosted tokenizers."""
        keys = ("input", "text") if self.is_responses else ("messages", "response_format")
        shown = {key: self.body.get(key) for key in (*keys, "tools")}
        return len(json.dumps(shown, ensure_ascii=False, separators=(",", ":")).encode()) // 3


def error(status, message="", headers=None, **keys):
    return Http(status, {"error": {"message": message, **keys}}, headers)


def sound(request):
    return APPROVE if request.role == "checker" else LED


class ModelServer:
    """`replies` are used first, in order. After them `answer(request)` decides."""

    def __init__(self):
        self.replies, self.answer, self.pages = [], sound, {}
        self.requests, self.other_requests, self.billed = [], [], 0
        self.hanging, self._closing, self._lock = (
            threading.Event(),
            threading.Event(),
            threading.Lock(),
        )
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model_server = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def respond(self, request):
        if not request.path.endswith(("/chat/completions", "/responses")):
            self.other_requests.append(request)
            page = self.pages.get(request.path, error(404, "not found"))
            return page if isinstance(page, Http) else Http(200, page)
        with self._lock:
            self.requests.append(request)
            reply = self.replies.pop(0) if self.replies else None
        reply = self.answer(request) if reply is None else reply
        if reply is HANG:
            self.hanging.set()
            self._closing.wait()
            return None
        return reply if isinstance(reply, Http | Stream) else self.encode(request, reply)

    def encode(self, request, reply):
        """The reply in the form that the request asks for."""
        completion = self._completion(request, reply)
        if request.is_responses:
            response = as_response(completion)
            is_streamed = request.body.get("stream")
            return Stream(response_events(response)) if is_streamed else Http(200, response)
        if not request.body.get("stream"):
            return Http(200, completion)
        return Stream(chat_chunks(completion, request.body.get("stream_options", {})))

    def _completion(self, request, reply):
        if isinstance(reply, dict) and "call" in reply:
            function = {**reply["call"], "arguments": json.dumps(reply["call"]["arguments"])}
            calls = [{"id": f"c{len(self.requests)}", "type": "function", "function": function}]
            reply = Completion(None, "tool_calls", {"tool_calls": calls})
        reply = reply if isinstance(reply, Completion) else Completion(reply)
        content = json.dumps(reply.content) if isinstance(reply.content, dict) else reply.content
        message = {"role": "assistant", "content": content, **(reply.message or {})}
        usage = reply.usage
        if usage == "honest":
            usage = {"prompt_tokens": request.tokens, "completion_tokens": len(str(message)) // 3}
        with self._lock:
            self.billed += sum(usage.values()) if usage else 0
        choice = {"index": 0, "message": message, "finish_reason": reply.finish_reason}
        return {"object": "chat.completion", "choices": [choice], "usage": usage}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        reply = self.server.model_server.respond(
            Received(self.path, headers, json.loads(sent or "{}"))
        )
        if reply is None:
            return
        if isinstance(reply, Stream):
            self._stream(reply.events)
            return
        is_json = not isinstance(reply.body, str)
        content = (json.dumps(reply.body) if is_json else reply.body).encode()
        self.send_response(reply.status)
        kind = "application/json" if is_json else "text/html"
        for name, value in {
            "Content-Type": kind,
            "Content-Length": len(content),
            **(reply.headers or {}),
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def _stream(self, events):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        with suppress(ConnectionError):  # the client may have given up
            for event in events:
                text = event if isinstance(event, str) else f"data: {json.dumps(event)}"
                self.wfile.write(f"{text}\n\n".encode())

    do_GET = do_POST  # noqa: N815

    def log_message(self, *_):
        pass
