"""A real server process, through the SDK's client."""

import contextlib
import json
import os
import signal
import subprocess
import time

import anyio
import psutil
import pytest
from daypack.indexer.storage.store import writer_lock
from daypack.server.log import log_path
from daypack.tools.packing.tokens import count_tokens
from mcp import Client, StdioServerParameters
from support.projects import DAYPACK
from support.servers import Server

SHOP = {"cart.py": "def total(items):\n    return sum(items)\n"}


def talk(project, script, **options):
    async def main():
        server = StdioServerParameters(
            command=DAYPACK[0], args=[*DAYPACK[1:], "serve", "--mcp"], env=dict(os.environ), cwd=project.root
        )
        async with Client(server, **options) as client:
            await script(client)

    anyio.run(main)


async def text_of(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


@pytest.mark.parametrize("options", [{}, {"mode": "legacy"}], ids=["discover", "initialize"])
def test_lists_three_cheap_tools_and_answers_in_one_text_block(make_project, options):
    async def script(client):
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["context", "explore", "detect_changes"]
        assert all(tool.annotations.read_only_hint and tool.meta["anthropic/alwaysLoad"] for tool in tools)
        assert all(tool.annotations.open_world_hint is False for tool in tools)
        wire = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])
        assert count_tokens(wire) + count_tokens(client.instructions) <= 700
        result = await client.call_tool("explore", {"target": "total"})
        assert [block.text for block in result.content] == ["cart.py:1-2 total\n" + SHOP["cart.py"].rstrip()]
        assert result.structured_content is None

    talk(make_project(SHOP), script, **options)


def test_every_call_is_logged_at_the_size_that_was_sent(make_project):
    sent = []

    async def script(client):
        for arguments, complaint in [
            ({"target": "total"}, None),
            ({"target": "total", "budget": "200", "show": None}, None),
            ({"target": [["total"]]}, "one string"),
            ({"target": "total", "show": "caller"}, "callers"),
            ({"traget": "total"}, "It takes: target"),
            ({"target": "total", "path": "../elsewhere"}, "outside the root"),
            ({"target": "symbol:total"}, "path:name"),
        ]:
            result = await client.call_tool("explore", arguments, meta={"claudecode/toolUseId": f"use{len(sent)}"})
            sent.append((result.content[0].text, result.is_error))
            assert result.is_error == bool(complaint) and (complaint or "total") in sent[-1][0]

    talk(make_project(SHOP), script)
    rows = map(json.loads, log_path().read_text().splitlines())
    assert [(row["tool_use_id"], row["tokens"], row["bytes"], row["error"]) for row in rows] == [
        (f"use{number}", count_tokens(text), len(text.encode()), error) for number, (text, error) in enumerate(sent)
    ]


@pytest.mark.parametrize("others", [0, 1600], ids=["scanned", "watched"])
def test_a_call_straight_after_a_save_sees_it(make_project, others):
    project = make_project(SHOP | {f"data/{n % 20}/{n}.txt": "x" for n in range(others)})
    (project.root / "empty/deep").mkdir(parents=True)

    async def script(client):
        while "incomplete" in await text_of(client, "explore", target="total"):
            pass
        for turn in range(100):
            # In place at the same size, as a new file, in an empty folder, in a new folder, and by rename.
            path = {10: "new.py", 30: "empty/deep/a.py", 50: "fresh/deep/a.py", 70: "fresh/deep/a.py"}.get(
                turn, "cart.py"
            )
            project.write({"saving.tmp" if turn % 7 == 0 else path: f"def step_{turn:03}(): pass\n"})
            if turn % 7 == 0:
                (project.root / "saving.tmp").replace(project.root / path)
            assert (await text_of(client, "explore", target=f"step_{turn:03}")).startswith(f"{path}:1 step_{turn:03}")
        project.write({".gitignore": "new.py\n"})
        assert "No definition" in await text_of(client, "explore", target="step_010")
        project.git("add", "-f", "new.py")
        assert "def step_010" in await text_of(client, "explore", target="step_010")

    talk(project, script)


def test_a_call_that_cannot_be_fresh_sends_progress_and_says_incomplete(make_project):
    project = make_project(SHOP | {"tax.py": "def tax(): return 1\n"})
    project.paths()
    project.write({"tax.py": "def tax(): return 2\n"})
    progress = []

    async def heard(done, total, message):
        progress.append((done, total))

    async def script(client):
        with writer_lock(project.session.open().path, lambda: True):  # another writer that makes no headway
            result = await client.call_tool("explore", {"target": "total, tax"}, progress_callback=heard)
        text = result.content[0].text
        assert text.startswith("incomplete: indexing") and "def total" in text and "return 1" not in text
        assert progress and progress == sorted(set(progress))
        assert await text_of(client, "explore", target="tax") == "tax.py:1 tax\ndef tax(): return 2"

    talk(project, script)


@pytest.mark.parametrize("ending", ["stdin", "SIGINT", "SIGKILL"])
def test_the_server_and_its_workers_end_with_the_client(make_project, ending):
    project = make_project({f"m{n}.py": "def f(): pass\n" * 200 for n in range(200)})
    with subprocess.Popen(
        [*DAYPACK, "serve"], cwd=project.root, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as server:
        workers, deadline = [], time.monotonic() + 60
        while not workers and time.monotonic() < deadline:
            time.sleep(0.05)
            with contextlib.suppress(psutil.Error, OSError):  # a child, such as git, has just ended
                workers = [child for child in psutil.Process(server.pid).children() if "-m" in child.cmdline()]
        assert workers
        server.stdin.close() if ending == "stdin" else server.send_signal(signal.Signals[ending])
        server.wait(30)
        assert server.stdout.read() == b""
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in psutil.wait_procs(workers, timeout=3)[1])


def test_the_protocol_at_its_edges(make_project):
    project = make_project(SHOP)
    project.paths()
    with Server(project.root, version="1999-01-01") as server:
        assert server.reply(server.greeting)["result"]["protocolVersion"] > "2025"  # it offers one that it has
        for line in b"not json", b"\xff\xfe", b"[]", b"":
            server.send(line)
        assert server.reply(server.request("ping"))["result"] == {}
        assert server.reply(server.request("resources/list"))["error"]["code"] == -32601
        refusal = server.reply(server.start("search", {}))["error"]
        assert refusal["code"] == -32602 and "context, explore" in refusal["message"]

        with writer_lock(project.session.open().path, lambda: True):
            project.write({"tax.py": "def tax(): pass\n"})
            cancelled = server.start("explore", {"target": "tax"}, "dropped")
            while not server.notifications:
                server.listen()
            assert server.notifications[0]["params"]["progressToken"] == "dropped"
            server.send({"method": "notifications/cancelled", "params": {"requestId": cancelled}})
            assert server.reply(server.request("ping"))["result"] == {}
        assert "def tax" in server.call("explore", target="tax")
        assert cancelled not in server.replies
    assert "dropped" not in log_path().read_text()


def test_many_waiting_calls_do_not_take_the_threads_that_read_and_write_the_wire(make_project):
    project = make_project(SHOP)
    project.paths()
    with Server(project.root) as server:
        with writer_lock(project.session.open().path, lambda: True):
            project.write({"tax.py": "def tax(): pass\n"})
            calls = [server.start("explore", {"target": "tax"}, f"call{number}") for number in range(100)]
            assert server.reply(server.request("ping"))["result"] == {}
            assert set(server.replies) == {server.greeting}
        assert not any(server.reply(call)["result"]["isError"] for call in calls)


def test_an_empty_diff_is_no_argument_from_a_client_but_an_empty_change_from_a_pipe(make_project):
    project = make_project(SHOP)
    assert "cart.py" in project.changes(base="", head="", diff="")
    assert "cart.py" in project.changes(base="HEAD", diff="")
    piped = project.cli("detect-changes", "--diff", "-", input="")
    assert piped.returncode == 0 and "cart.py" not in piped.stdout
