"""Ask a running server for the reply to a call. This module must stay quick to import."""

import contextlib
import json
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from .. import log
from .address import READY, short_address, sockets_for

READY_SECONDS = 0.3  # a server that takes longer to accept a call is stopped or overloaded
_REPLY_SECONDS = 30.0  # past a server's own limits for waiting and working


class RelayedReply(NamedTuple):
    """A server's reply. It is the caller that logs it, since only the caller knows whether the agent got it."""

    fields: dict[str, Any]  # as `--json` prints them
    ms: float

    def record(self, root: Path, tool: str, tool_use_id: str | None = None) -> None:
        sizes = {name: self.fields[name] for name in ("budget", "text", "tokens", "spans")}
        log.record_or_warn(root=root, tool=tool, ms=self.ms, error=False, tool_use_id=tool_use_id, **sizes)


def ask_server(root: Path, tool: str, arguments: Mapping[str, Any], flags: Mapping[str, Any]) -> RelayedReply | None:
    """Return the complete reply of a server that runs on this root, or None.

    The first server that takes the call decides. It declines by closing the connection without a reply.
    """
    began = time.perf_counter()
    for path in sockets_for(root):
        with contextlib.suppress(OSError, ValueError):  # it has ended or is stuck, so the next one is tried
            reply = _exchange(path, {"root": str(root), "tool": tool, "arguments": arguments, "flags": flags})
            return RelayedReply(json.loads(reply), ms=(time.perf_counter() - began) * 1000) if reply else None
    return None


def _exchange(path: Path, call: Mapping[str, Any]) -> bytes:
    import socket

    with socket.socket(socket.AF_UNIX) as connection, short_address(path) as address:
        connection.settimeout(READY_SECONDS)
        try:
            connection.connect(address)
        except ConnectionRefusedError:  # its server was killed
            path.unlink()
            raise
        if connection.recv(1) != READY:
            raise ConnectionError
        connection.settimeout(_REPLY_SECONDS)
        connection.sendall(json.dumps(call).encode() + b"\n")
        with connection.makefile("rb") as incoming:
            return incoming.read()
