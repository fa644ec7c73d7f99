"""Answer the calls that hooks and commands hand to this server."""

import contextlib
import json
import socket
import threading
from typing import Any

from ...indexer.home import cache_folder, make_private
from ...tools.packing.pack import Reply
from ..calls import Session
from ..log import MAP
from .address import READY, own_socket, short_address

_CALLER_SECONDS = 10.0  # for sending its call, and for taking the reply
_MAX_CALL_BYTES = 2**27


class Listener:
    """Listens for calls about one session's root. If it cannot, as on Windows, callers work alone."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._path = own_socket(session.root)
        if hasattr(socket, "AF_UNIX"):
            with contextlib.suppress(OSError):
                threading.Thread(target=self._accept_callers, args=(self._listen(),), daemon=True).start()

    def withdraw(self) -> None:
        """Remove the socket, so that no further caller finds it."""
        with contextlib.suppress(OSError):
            self._path.unlink()

    def _listen(self) -> socket.socket:
        make_private(cache_folder())
        make_private(self._path.parent).chmod(0o700)
        listening = socket.socket(socket.AF_UNIX)
        with short_address(self._path) as address:
            listening.bind(address)
        listening.listen()
        return listening

    def _accept_callers(self, listening: socket.socket) -> None:
        with listening, contextlib.suppress(OSError):
            while True:
                connection, _ = listening.accept()
                threading.Thread(target=self._answer, args=(connection,), daemon=True).start()

    def _answer(self, connection: socket.socket) -> None:
        # After any failure the caller gets no reply. It then makes the call itself, and reports the failure.
        with connection, connection.makefile("rb") as incoming, contextlib.suppress(Exception):
            connection.settimeout(_CALLER_SECONDS)
            connection.sendall(READY)
            call = json.loads(incoming.readline(_MAX_CALL_BYTES))
            if call["root"] == str(self._session.root) and self._session.open().is_ready():
                reply = self._reply_to(call["tool"], call["arguments"], call["flags"])
                if reply.complete:
                    connection.sendall(json.dumps(reply.as_json()).encode())

    def _reply_to(self, tool: str, arguments: dict[str, Any], flags: dict[str, Any]) -> Reply:
        if tool == MAP:
            return self._session.map_for(arguments["query"])
        return self._session.answer(tool, arguments, flags)
