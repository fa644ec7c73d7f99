"""A hook or a command has a running server answer, and works alone if none does."""

import json
import os
import signal
import stat
import subprocess
import sys
import time

import pytest
from daypack.server.log import log_path
from daypack.server.relay.address import socket_folder, sockets_for
from support.servers import HANG, Server

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Python has no Unix sockets there")
FILES = {"shop/cart.py": "def cart_total(cart):\n    return sum(cart)\n", "shop/mail.py": "def send(): ...\n"}
# This runs daypack, and says on stderr if it loads the indexer, which a relayed call must not.
TELLING = """
import sys
import daypack.server.relay.client as client
client.READY_SECONDS = float(sys.argv.pop(1))
def tell(event, details):
    if event == "import" and details[0] == "apsw":
        print("alone", file=sys.stderr, flush=True)
sys.addaudithook(tell)
from daypack.server.cli import main
main()
"""


@pytest.fixture
def project(make_project):
    project = make_project(FILES)
    project.commit()
    return project


@pytest.fixture
def server(project):
    with Server(project.root) as server:
        while server.call("explore", target="send").startswith("incomplete"):
            time.sleep(0.1)
        yield server


def run(project, *arguments, stdin="", patience=HANG, **variables):
    """Return what a command prints, and whether a server answered it."""
    command = [sys.executable, "-P", "-c", TELLING, str(patience), *arguments]
    variables = os.environ | {"DAYPACK_HOOK_SECONDS": str(HANG)} | variables
    done = subprocess.run(command, cwd=project.root, input=stdin, env=variables, capture_output=True, text=True)
    return done.stdout + done.stderr.replace("alone\n", ""), "alone" not in done.stderr


def logged():
    return [json.loads(line) for line in log_path().read_text().splitlines()]


def test_a_relayed_command_sees_a_save_and_prints_and_logs_what_it_would_alone(project, server):
    project.write({"shop/cart.py": "def cart_total(cart):\n    return max(cart)\n"})
    for arguments in ["explore", "cart_total", "--json"], ["detect-changes"]:
        relayed, by_server = run(project, *arguments)
        assert by_server and "max(cart)" in relayed
        assert run(project, *arguments, GOPATH="/elsewhere") == (relayed, False)
        first, *_, with_server, alone = logged()
        assert with_server["spans"] == alone["spans"] and with_server["tokens"] == alone["tokens"]
        assert len({first["session"], with_server["session"], alone["session"]}) == 3


def test_the_hook_gets_its_map_from_the_server(project, server):
    prompt = "How does cart_total compute the total of a cart?"
    event = {"hook_event_name": "UserPromptSubmit", "cwd": str(project.root), "prompt": prompt, "prompt_id": "p1"}
    relayed, by_server = run(project, "hook", stdin=json.dumps(event))
    assert by_server and "shop/cart.py" in relayed
    assert [row["tool_use_id"] for row in logged() if row["tool"] == "map"] == ["p1"]
    assert run(project, "hook", stdin=json.dumps(event), GOPATH="/elsewhere") == (relayed, False)


def test_a_bad_argument_is_reported_and_logged_once(project, server):
    text, _ = run(project, "explore", "send", "--show", "nothing")
    assert text.startswith("daypack: Unknown show") and sum(row["error"] for row in logged()) == 1


def test_a_stopped_or_killed_server_costs_only_time(project, server):
    expected, _ = run(project, "explore", "cart_total")
    server.process.send_signal(signal.SIGSTOP)
    try:
        assert run(project, "explore", "cart_total", patience=0.1) == (expected, False)
    finally:
        server.process.kill()
    server.process.wait(HANG)
    assert run(project, "explore", "cart_total") == (expected, False)
    assert sockets_for(project.root) == []


def test_the_socket_is_private_serves_one_root_and_goes_with_its_server(project, server, make_project):
    assert stat.S_IMODE(socket_folder().stat().st_mode) == 0o700
    assert len(sockets_for(project.root)) == 1 and sockets_for(make_project().root) == []
    server.__exit__()
    assert list(socket_folder().iterdir()) == []
