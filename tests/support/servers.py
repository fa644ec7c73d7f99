"""A server process and the barest client, for tests that need its process id or its exact bytes."""

import contextlib
import itertools
import json
import os
import queue
import subprocess
import sys
import threading

import psutil
from support.projects import DAYPACK

HANG = 180  # seconds; far past every deadline, so that a busy machine is not taken for a hang
# Permission bits mean nothing to root until it gives up the right to ignore them.
_DROP_PRIVILEGES = ["setpriv", "--bounding-set=-dac_override,-dac_read_search", "--inh-caps=-all"]
UNPRIVILEGED = _DROP_PRIVILEGES if sys.platform == "linux" and os.geteuid() == 0 else []
_MODULES = {"index": "index", "pool": "parsing.pool", "scan": "sync.scan"}


def command(**constants):
    """Return the daypack command with some constants of `indexer` changed, as in `pool__FILE_SECONDS=1`."""
    lines = []
    for name, value in constants.items():
        module, constant = name.split("__")
        lines.append(f"import daypack.indexer.{_MODULES[module]} as module; module.{constant} = {value!r}")
    return [*UNPRIVILEGED, sys.executable, "-P", "-c", "\n".join([*lines, DAYPACK[-1]])]


class Server:
    def __init__(self, root, *, env=None, version="2025-06-18", program=None, capabilities=None, **constants):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        arguments = [*(program or command(**constants)), "serve", "--mcp"]
        self.process = psutil.Popen(arguments, cwd=root, env=os.environ | (env or {}), **pipes)
        self.notifications, self.replies = [], {}
        self._numbers, self._lines = itertools.count(), queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()
        client = {"name": "test", "version": "1"}
        self.greeting = self.request(
            "initialize", protocolVersion=version, capabilities=capabilities or {}, clientInfo=client
        )
        self.send({"method": "notifications/initialized"})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        self.process.wait(HANG)

    def _listen(self):
        with self.process.stdout:
            for line in self.process.stdout:
                if line.endswith(b"\n"):  # a kill may cut the last one
                    self._lines.put(line)
        self._lines.put(None)

    def send(self, message):
        data = message if isinstance(message, bytes) else json.dumps({"jsonrpc": "2.0"} | message).encode()
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.write(data + b"\n")
            self.process.stdin.flush()

    def request(self, method, **params):
        number = next(self._numbers)
        self.send({"id": number, "method": method, "params": params})
        return number

    def start(self, tool, arguments, tag=""):
        meta = {"claudecode/toolUseId": tag, "progressToken": tag}
        return self.request("tools/call", name=tool, arguments=arguments, _meta=meta)

    def listen(self):
        """Take in one message. Return False if the server has ended."""
        line = self._lines.get(timeout=HANG)
        if line is None:
            self._lines.put(None)
            return False
        message = json.loads(line)
        assert message["jsonrpc"] == "2.0"
        if "method" not in message:
            self.replies[message["id"]] = message
        else:
            self.notifications.append(message)
        return True

    def reply(self, number):
        """Wait for the reply to a request. Return None if the server ended first."""
        while number not in self.replies and self.listen():
            pass
        return self.replies.pop(number, None)

    def call(self, tool, **arguments):
        return self.reply(self.start(tool, arguments))["result"]["content"][0]["text"]

    def workers(self):
        found = []
        for child in self.process.children():
            with contextlib.suppress(psutil.Error):
                if "daypack.indexer.parsing.worker" in child.cmdline():
                    found.append(child)
        return found
