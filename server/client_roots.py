"""Ask an MCP client for its roots, which are the folders that it has open, in either version of the protocol.

Invariant: the client is asked on every call, because it may have entered another work tree. A client that declares
roots and never answers delays one call only.
"""

import asyncio
import os
import re
import time
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from mcp import MCPError, types
from mcp.server import ServerRequestContext

ANSWER_SECONDS = 3.0
_FIRST_WITHOUT_REQUESTS = "2026-07-28"  # from this version on, a server asks by answering the call with a question
_KEY = "roots"


class ClientRoots:
    def __init__(self) -> None:
        self._request: asyncio.Task[None] | None = None
        self._deadline = 0.0
        self._latest: list[Path] = []

    async def for_call(
        self, ctx: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> list[Path] | types.InputRequiredResult:
        """Return the client's folders, or the question with which the call must be answered first."""
        capabilities = ctx.session.client_capabilities
        if capabilities is None or capabilities.roots is None:
            return []
        if ctx.protocol_version < _FIRST_WITHOUT_REQUESTS:
            return await self._ask(ctx)
        answer = (params.input_responses or {}).get(_KEY)
        if isinstance(answer, types.ListRootsResult):
            return _folders(answer)
        if params.request_state == _KEY:  # it was asked, and has none to give
            return []
        return types.InputRequiredResult(input_requests={_KEY: types.ListRootsRequest()}, request_state=_KEY)

    async def _ask(self, ctx: ServerRequestContext[Any]) -> list[Path]:
        """Send `roots/list`, unless an earlier one is still unanswered, and wait for the answer while it is due."""
        if self._request is None or self._request.done():
            self._request = asyncio.create_task(self._list_roots(ctx))
            self._deadline = time.monotonic() + ANSWER_SECONDS
        await asyncio.wait([self._request], timeout=max(0.0, self._deadline - time.monotonic()))
        return self._latest

    async def _list_roots(self, ctx: ServerRequestContext[Any]) -> None:
        try:
            self._latest = _folders(await ctx.session.send_request(types.ListRootsRequest(), types.ListRootsResult))
        except (MCPError, ValueError):  # it refuses, or its answer is no list of `file:` addresses
            self._latest = []


def _folders(answer: types.ListRootsResult) -> list[Path]:
    return [folder_of(str(root.uri)) for root in answer.roots]


def folder_of(uri: str) -> Path:
    """Return the path that a `file:` address names. VS Code writes a drive as in `file:///c%3A/src`."""
    address = urlsplit(uri)
    path = unquote(address.path, errors="surrogateescape")
    if address.netloc not in ("", "localhost"):
        path = f"//{address.netloc}{path}"
    elif os.name == "nt" and re.match(r"/[A-Za-z]:", path):
        path = path.removeprefix("/")
    return Path(path)
