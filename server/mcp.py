"""Serve the tools over MCP. Only this module and `client_roots` know the protocol.

Invariant: nothing that touches the tree runs on the event loop, so the handshake never waits for indexing.
"""

import contextlib
import importlib.metadata
import math
import os
import signal
import sys
import threading
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import anyio
import anyio.from_thread
import anyio.to_thread
from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from ..indexer.errors import DaypackError, one_line
from .client_roots import ClientRoots
from .hook import CALLER_FOLDER
from .roots import Roots
from .schema import INSTRUCTIONS, TOOLS

if TYPE_CHECKING:
    from .calls import Session
    from .relay.listener import Listener

_WARM_UP_DELAY = 0.2  # seconds; loading holds the interpreter lock, and the handshake comes first


class _Sessions:
    """This opens each project's session on first use, because importing the indexer would delay the handshake."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._by_root: dict[Path, Session] = {}
        self._listeners: list[Listener] = []

    def get(self, root: Path) -> "Session":
        with self._lock:
            if root not in self._by_root:
                from .calls import Session
                from .relay.listener import Listener

                self._by_root[root] = Session(root, watch=True)
                self._listeners.append(Listener(self._by_root[root]))
            return self._by_root[root]

    def end_process(self, status: int) -> NoReturn:
        """Stop taking calls from hooks and commands, and end the process at once."""
        for listener in self._listeners:
            listener.withdraw()
        os._exit(status)

    def warm_up(self, root: Path | None) -> None:
        """Start indexing and load the tokenizer, so that the first call waits less."""
        from ..tools.packing.tokens import whole_encoding

        if root:
            with self._lock:
                self.get(root).open()
        with contextlib.suppress(DaypackError):  # the first call will report it
            whole_encoding()


def _build_server(roots: Roots, sessions: _Sessions) -> Server[Any]:
    """Return the server, and start indexing the project in which it was started, if there is one."""
    client_roots = ClientRoots()
    # The SDK reads and writes the wire on anyio's 40 default threads. Calls that took them all would stop it for good.
    threads = anyio.CapacityLimiter(math.inf)

    async def list_tools(
        _: ServerRequestContext[Any], __: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe(name) for name in TOOLS])

    async def call_tool(
        ctx: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        folders = await client_roots.for_call(ctx, params) if roots.follows_client else list[Path]()
        if isinstance(folders, types.InputRequiredResult):
            return folders
        reported = -1

        def report(done: int, total: int) -> None:
            nonlocal reported
            anyio.from_thread.check_cancelled()
            if done > reported:  # the protocol wants progress to rise
                reported = done
                anyio.from_thread.run(ctx.session.report_progress, done, total or None, "indexing")

        def run() -> str:
            tool_use_id = dict(ctx.meta or {}).get("claudecode/toolUseId")
            arguments = dict(params.arguments or {})
            caller = arguments.pop(CALLER_FOLDER, None)
            caller_folder = Path(caller) if isinstance(caller, str) else None
            root, folder = roots.choose(folders, caller_folder, str(arguments.get("path") or ""))
            reply = sessions.get(root).run(
                params.name,
                arguments,
                folder=folder,
                report=report,
                tool_use_id=tool_use_id if isinstance(tool_use_id, str) else None,
                check_wanted=anyio.from_thread.check_cancelled,
            )
            return reply.text

        failed = False
        try:
            text = await anyio.to_thread.run_sync(run, abandon_on_cancel=True, limiter=threads)
        except Exception as error:  # noqa: BLE001 - the agent is told, and the server goes on
            text = one_line(error)
            failed = True
        if params.name not in TOOLS:  # the specification makes this an error of the protocol, not of a tool
            raise MCPError(types.INVALID_PARAMS, text)
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    timer = threading.Timer(_WARM_UP_DELAY, sessions.warm_up, [roots.default])
    timer.daemon = True
    timer.start()
    version = importlib.metadata.version("daypack")
    return Server(
        "daypack", version=version, instructions=INSTRUCTIONS, on_list_tools=list_tools, on_call_tool=call_tool
    )


def _describe(name: str) -> types.Tool:
    return types.Tool(
        name=name,
        description=TOOLS[name].description,
        input_schema=TOOLS[name].input_schema,
        annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
        _meta={"anthropic/alwaysLoad": True},
    )


def serve(roots: Roots) -> NoReturn:
    """Serve over stdio until stdin closes or a signal arrives, and then end the process at once.

    That is safe, because every write is a transaction and the workers end when their pipe closes.
    """
    sessions = _Sessions()

    async def main() -> None:
        async with stdio_server() as (incoming, outgoing):
            server = _build_server(roots, sessions)
            await server.run(incoming, outgoing, server.create_initialization_options())

    # The scan for changes runs beside the answer, and would wait 5 ms for the interpreter after each system call.
    sys.setswitchinterval(0.0005)
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda _number, _frame: sessions.end_process(0))
    try:
        anyio.run(main)
    except BaseException:  # noqa: BLE001 - threads that are still indexing must not keep the process alive
        traceback.print_exc(file=sys.stderr)
        sessions.end_process(1)
    sessions.end_process(0)
