"""Run a command or an MCP server, and measure it together with every process that it starts."""

import contextlib
import itertools
import json
import os
import subprocess
import threading
import time
from collections.abc import Generator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from ...indexer.errors import DaypackError
from ..peers import TIMEOUT

_SAMPLE_SECONDS = 0.1
_CALL_SECONDS = 120


class ResourceSample(NamedTuple):
    """This is the state of a process and its descendants at one moment."""

    megabytes: float  # resident, over all of them
    cpu_seconds: dict[int, float]  # by process id


class Measurement(NamedTuple):
    """This is what some commands took from their start to their end."""

    wall_seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: str  # of the last command


def process_tree(pid: int) -> list[psutil.Process]:
    """Return the process and all its descendants, or nothing if it has ended."""
    try:
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def sample(pid: int) -> ResourceSample:
    """Return the memory and the CPU time of a process and its descendants."""
    megabytes = 0.0
    cpu: dict[int, float] = {}
    for process in process_tree(pid):
        with contextlib.suppress(psutil.NoSuchProcess):
            megabytes += process.memory_info().rss / 1e6
            times = process.cpu_times()
            cpu[process.pid] = times.user + times.system
    return ResourceSample(megabytes, cpu)


def measure(
    commands: Sequence[Sequence[str]],
    root: Path,
    environment: Mapping[str, str],
    *,
    stdin: bytes = b"",
    ok: tuple[int, ...] = (0,),
) -> Measurement:
    """Run the commands one after another, and return the time and the memory that they took."""
    peak = 0.0
    cpu: dict[int, float] = {}
    done = threading.Event()
    pid, output = None, ""

    def watch() -> None:
        nonlocal peak
        while not done.wait(_SAMPLE_SECONDS):
            if pid:
                now = sample(pid)
                peak = max(peak, now.megabytes)
                cpu.update(now.cpu_seconds)

    threading.Thread(target=watch, daemon=True).start()
    began = time.perf_counter()
    children_cpu_before = _children_cpu_seconds()
    try:
        for command in commands:
            with _started(command, root, environment, subprocess.STDOUT) as process, _deadline(process, TIMEOUT):
                pid = process.pid
                stdout, _ = process.communicate(stdin)
                output = stdout.decode(errors="replace")
            if process.returncode not in ok:
                raise DaypackError(f"{Path(command[0]).name} exited with {process.returncode}: {output[-300:]}")
    finally:
        done.set()
    # The system's count misses processes that nobody waited for; the samples miss each one's last moments.
    cpu_seconds = max(_children_cpu_seconds() - children_cpu_before, sum(cpu.values()))
    return Measurement(time.perf_counter() - began, cpu_seconds=cpu_seconds, peak_megabytes=peak, output=output)


def _children_cpu_seconds() -> float:
    """Return the CPU time of all the child processes that have ended and been waited for."""
    times = os.times()
    return times.children_user + times.children_system


class Client:
    """This client speaks JSON-RPC on a server's pipes. The SDK's would add its own time, and hides the process."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process, self._ids = process, itertools.count(1)
        self.instructions = ""
        self.tools: list[dict[str, Any]] = []

    def call(self, tool: str, arguments: Mapping[str, Any]) -> str:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text = "".join(block.get("text", "") for block in result["content"])
        if result.get("isError"):
            raise DaypackError(f"{tool} failed: {text[:300]}")
        return text

    def request(self, method: str, params: Mapping[str, Any]) -> Any:
        assert self.process.stdout
        number = next(self._ids)
        self.send(id=number, method=method, params=params)
        with _deadline(self.process, _CALL_SECONDS):
            for line in self.process.stdout:
                message: Any = json.loads(line) if line.startswith(b"{") else {}
                if message.get("id") == number and "method" not in message:
                    if "error" in message:
                        raise DaypackError(f"{method} failed: {message['error']}")
                    return message["result"]
        raise DaypackError(f"The server ended, or did not answer {method} in {_CALL_SECONDS} s.")

    def send(self, **message: Any) -> None:
        assert self.process.stdin
        with contextlib.suppress(OSError):  # its end shows when the answer is read
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.process.stdin.flush()


@contextlib.contextmanager
def serve(command: Sequence[str], root: Path, environment: Mapping[str, str]) -> Generator[Client]:
    """Start a server, shake hands and list its tools, and then yield a client of it."""
    with _started(command, root, environment, subprocess.DEVNULL) as process:
        client = Client(process)
        identity = {"name": "daypack-bench", "version": "1"}
        greeting = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": identity}
        client.instructions = client.request("initialize", greeting).get("instructions", "")
        client.send(method="notifications/initialized")
        client.tools = client.request("tools/list", {})["tools"]
        yield client
        assert process.stdin
        process.stdin.close()  # a peer that is killed outright leaves its locks behind
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(5)


@contextlib.contextmanager
def _started(
    command: Sequence[str], root: Path, environment: Mapping[str, str], stderr: int
) -> Generator[subprocess.Popen[bytes]]:
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=root, env=environment, stdin=pipe, stdout=pipe, stderr=stderr) as process:
        try:
            yield process
        finally:
            _kill(process)


@contextlib.contextmanager
def _deadline(process: subprocess.Popen[bytes], seconds: float) -> Generator[None]:
    timer = threading.Timer(seconds, _kill, [process])
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _kill(process: subprocess.Popen[bytes]) -> None:
    """End the process and its descendants, unless it has ended already."""
    if process.poll() is not None:
        return
    for member in process_tree(process.pid):
        with contextlib.suppress(psutil.NoSuchProcess):
            member.kill()
