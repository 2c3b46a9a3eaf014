import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from ollama_support import VALID_REPLY, create_chat_response


@pytest.fixture
def closed_port_address():
    """The loopback address, reserved by `isolated_environment`, that refuses connections."""
    return os.environ["OLLAMA_HOST"]


@pytest.fixture
def fake_ollama_server():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append((self.path, json.loads(self.rfile.read(int(self.headers["Content-Length"])))))
            if self.path == "/api/chat" and server.blocks_first_chat and not server.chat_blocked.is_set():
                server.chat_blocked.set()
                self.rfile.read()  # Returns when the client disconnects.
                server.client_disconnected.set()
                return
            if self.path == "/api/show":
                body = server.models.get(server.requests[-1][1]["model"])
                self.send_body(200 if body else 404, body or {"error": "not found"})
            elif server.failing_chat_count:
                server.failing_chat_count -= 1
                self.send_body(500, {"error": "the runner stopped"})
            else:
                self.send_body(200, server.chat_response)

        def do_GET(self):
            models = [{"model": name, "size": model.get("size", 0)} for name, model in server.models.items()]
            self.send_body(200, {"models": models})

        def send_body(self, status, body):
            self.send_response(status)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.show_response = {"capabilities": ["vision"], "model_info": {}}
        server.models = {"gemma3:4b": server.show_response}
        server.failing_chat_count = 0
        server.chat_response = create_chat_response(VALID_REPLY)
        server.blocks_first_chat = False
        server.chat_blocked, server.client_disconnected = threading.Event(), threading.Event()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
