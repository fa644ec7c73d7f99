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
from typing import Any

import psutil

from ...indexer.errors import DaypackError
from ..peers import TIMEOUT

_SAMPLE_SECONDS = 0.1
_CALL_SECONDS = 120


def family(pid: int) -> list[psutil.Process]:
    try:
        return [parent := psutil.Process(pid), *parent.children(recursive=True)]
    except psutil.NoSuchProcess:
        return []


def sample(pid: int) -> tuple[float, dict[int, float]]:
    """The family's resident megabytes, and the CPU seconds of each member."""
    megabytes, cpu = 0.0, dict[int, float]()
    for process in family(pid):
        with contextlib.suppress(psutil.NoSuchProcess):
            megabytes += process.memory_info().rss / 1e6
            cpu[process.pid] = sum(process.cpu_times()[:2])
    return megabytes, cpu


def measure(
    commands: Sequence[Sequence[str]], root: Path, environment: Mapping[str, str]
) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes of the commands, run one after another."""
    peak, cpu, done = 0.0, dict[int, float](), threading.Event()
    pid = None

    def watch() -> None:
        nonlocal peak
        while not done.wait(_SAMPLE_SECONDS):
            megabytes, seconds = sample(pid) if pid else (0, {})
            peak = max(peak, megabytes)
            cpu.update(seconds)

    threading.Thread(target=watch, daemon=True).start()
    began, reaped = time.perf_counter(), sum(os.times()[2:4])
    try:
        for command in commands:
            with _started(command, root, environment, subprocess.STDOUT) as process, _deadline(process, TIMEOUT):
                pid = process.pid
                output = process.communicate()[0].decode(errors="replace")
            if process.returncode:
                raise DaypackError(f"{Path(command[0]).name} exited with {process.returncode}: {output[-300:]}")
    finally:
        done.set()
    # The system's count misses processes that nobody waited for; the samples miss each one's last moments.
    return time.perf_counter() - began, max(sum(os.times()[2:4]) - reaped, sum(cpu.values())), peak


class Client:
    """JSON-RPC on a server's pipes. The SDK's client would add its own time, and hides the process."""

    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process, self._ids = process, itertools.count(1)

    def call(self, tool: str, arguments: Mapping[str, Any]) -> str:
        result = self.request("tools/call", {"name": tool, "arguments": arguments})
        text = "".join(block.get("text", "") for block in result["content"])
        if result.get("isError"):
            raise DaypackError(f"{tool} failed: {text[:300]}")
        return text

    def request(self, method: str, params: Mapping[str, Any]) -> Any:
        assert self.process.stdout
        self.send(id=(number := next(self._ids)), method=method, params=params)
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
    """A server that has shaken hands and listed its tools."""
    with _started(command, root, environment, subprocess.DEVNULL) as process:
        client, identity = Client(process), {"name": "daypack-bench", "version": "1"}
        client.request("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": identity})
        client.send(method="notifications/initialized")
        client.request("tools/list", {})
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
    for member in family(process.pid) if process.poll() is None else ():
        with contextlib.suppress(psutil.NoSuchProcess):
            member.kill()
