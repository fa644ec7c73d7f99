"""A scripted stand-in for Anthropic's API on loopback, so that the real Claude Code runs with no model and no key.

Its usage figures are made up (four characters a token), so they prove arithmetic and plumbing, never a saving.
"""

import contextlib
import json
import os
import shutil
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

CLAUDE = os.environ.get("DAYPACK_TEST_CLAUDE") or shutil.which("claude")
needs_claude = pytest.mark.skipif(not CLAUDE, reason="Claude Code is not on PATH and DAYPACK_TEST_CLAUDE is not set")


def blocks_of(request, kind):
    contents = [message["content"] for message in request["messages"] if isinstance(message["content"], list)]
    return [block for content in contents for block in content if block["type"] == kind]


def tool_results(request):
    """Return the text of each tool result that the model has been sent so far."""
    contents = [block["content"] for block in blocks_of(request, "tool_result")]
    return [text if isinstance(text, str) else "".join(part["text"] for part in text) for text in contents]


def steps(*calls):
    """Return a script that makes these `(tool, input)` calls, one a turn, and then answers with the last result."""

    def script(request):
        results = tool_results(request)
        if len(results) < len(calls):
            return calls[len(results)]
        return results[-1] if results else "done"

    return script


def _events(request, reply, usage):
    if isinstance(reply, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    else:
        tool, arguments = reply
        block = {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex}", "name": tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(arguments)}
    message = {"id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "model": request["model"], "content": []}
    stop = {"stop_reason": "end_turn" if isinstance(reply, str) else "tool_use"}
    return [
        {"type": "message_start", "message": {"type": "message", **message, "usage": usage | {"output_tokens": 1}}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": usage["output_tokens"]}},
        {"type": "message_stop"},
    ]


def cached_usage(request):
    """All but the newest exchange is read from the cache; that exchange is written to it."""
    whole = len(json.dumps(request)) // 4
    replies = [at for at, message in enumerate(request["messages"]) if message["role"] == "assistant"]
    new = len(json.dumps(request["messages"][replies[-1] :])) // 4 if replies else whole
    return {
        "input_tokens": 3,
        "output_tokens": 60,
        "cache_read_input_tokens": whole - new,
        "cache_creation_input_tokens": new,
    }


@contextlib.contextmanager
def mock_api(script, usage=cached_usage):
    """Yields the environment that points Claude Code here, and the list of requests that it has made.

    `script(request)` returns the model's text, or a `(tool, input)` call.
    """
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if self.path.split("?")[0] != "/v1/messages":
                return self.send_error(404)
            requests.append(request)
            self.send_response(200)
            self.send_header("content-type", "text/event-stream")
            self.end_headers()
            for event in _events(request, script(request), usage(request)):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

        def log_message(self, *_):
            """Keep the test output clean."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        environment = {
            "PATH": os.environ["PATH"],
            "ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}",
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
        }
        try:
            yield environment, requests
        finally:
            server.shutdown()
