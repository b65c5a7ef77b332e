"""Scripted HTTP servers on a free loopback port."""

import json
import os
import socket
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit


@dataclass
class Call:
    path: str
    headers: Message
    body: object


@dataclass
class Response:
    """`body` is sent as JSON unless it is bytes. With a `pause` it comes a byte at a time."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    pause: float = 0.0


class FakeServer:
    """`answer(call)` gives a Response, a body to send with status 200, or None to hang up."""

    def __init__(self, answer):
        self.answer, self.calls, self._stopped = answer, [], threading.Event()
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                call = Call(self.path, self.headers, json.loads(content or "null"))
                fake.calls.append(call)
                if (response := fake.answer(call)) is not None:
                    with suppress(OSError):
                        fake._send(self, response if isinstance(response, Response) else Response(response))

            def do_GET(self):
                self.do_POST()

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def _send(self, handler, response):
        body = response.body if isinstance(response.body, bytes) else json.dumps(response.body).encode()
        handler.send_response(response.status)
        for name, value in {"Content-Length": len(body), **response.headers}.items():
            handler.send_header(name, str(value))
        handler.end_headers()
        for part in [bytes([byte]) for byte in body] if response.pause else [body]:
            if self._stopped.wait(response.pause):
                return
            handler.wfile.write(part)


class FakeSocksProxy(FakeServer):
    """Takes any SOCKS5 request by name, notes it in `asked`, and answers the HTTP itself."""

    def __init__(self, answer):
        super().__init__(answer)
        self.url, self.asked = self.url.replace("http", "socks5"), []
        self._server.verify_request = self._greet

    def _greet(self, connection, address):
        def read(count):
            return connection.recv(count, socket.MSG_WAITALL)

        read(read(2)[1])
        connection.sendall(b"\x05\x00")
        self.asked.append((read(read(5)[4]).decode(), int.from_bytes(read(2))))
        connection.sendall(b"\x05\x00\x00\x01" + bytes(6))
        return True


def set_proxies(monkeypatch, **variables):
    """These, and none of the user's own."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)


def in_turn(*answers):
    """Each answer once, and the last for ever."""
    queue = list(answers)
    return lambda call: queue.pop(0) if len(queue) > 1 else queue[0]


def items(call):
    return json.loads(call.body["messages"][-1]["content"])["items"]


def edit(item):
    """What an obedient LLM makes of an item: "mild" in place of the word, or the word in front."""
    sentence, word = item["sentence"], item["word"]
    sentence = sentence.replace(word, "mild", 1) if word in sentence else f"{word} {sentence}"
    return {"id": item["id"], "sentence": sentence, "meaning_kept": True, "grammatical": True}


def completion(call, content, reason="stop", **fields):
    """`content`, or a list of edits, in the envelope of the API that was called."""
    content = json.dumps({"edits": content}) if isinstance(content, list) else content
    message = {"role": "assistant", "content": content, **fields}
    if call.path.endswith("/api/chat"):
        return {"message": message, "done": True, "done_reason": reason}
    return {"choices": [{"message": message, "finish_reason": reason}]}


def obedient(call):
    return completion(call, [edit(item) for item in items(call)])


class FakeLlm(FakeServer):
    """Speaks both APIs. `script` holds the answers, or functions that give them, for the first chats.

    `routes` holds the answers at other paths. As a proxy, it stands for a server at any address.
    """

    def __init__(self, *script, then=obedient, shown=None, routes=None):
        super().__init__(self._route)
        self.script, self.then, self.routes = list(script), then, routes or {}
        self.shown = shown or {"details": {"family": "llama"}, "capabilities": ["completion"]}

    @property
    def chats(self):
        return [call for call in self.calls if "/chat" in call.path]

    def _route(self, call):
        path = urlsplit(call.path).path
        if path in ("/api/chat", "/v1/chat/completions"):
            answer = self.script.pop(0) if self.script else self.then
            return answer(call) if callable(answer) else answer
        known = {"/api/show": self.shown, "/v1/models": {"data": []}} | self.routes
        return known.get(path, Response(b"404 page not found", 404))
