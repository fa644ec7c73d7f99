"""Real servers on one repository, under random edits and faults.

Every reply must equal that of a fresh index, or say `incomplete`, or be a clear error while a fault lasts. Longer runs:

    DAYPACK_TEST_FAULTS=1000 DAYPACK_TEST_SEED=7 pytest -s tests/server/test_faults.py -k faults_give
    DAYPACK_TEST_SOAK_SECONDS=600 pytest -s tests/server/test_faults.py -k constant_edits
"""

import contextlib
import itertools
import json
import os
import random
import shutil
import signal
import statistics
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from daypack.server.log import log_path
from support.projects import fresh_session
from support.servers import HANG, Server, command

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="limits and stops other processes as Linux does")
FILES = 24
SITE = "env/lib/python3.12/site-packages/"
LIBRARY = {
    "env/pyvenv.cfg": "home = /usr/bin\n",
    SITE + "kettle.py": "def fill(litres):\n    return boil(litres)\n\ndef boil(litres): ...\n",
    SITE + "kettle-2.1.dist-info/RECORD": "kettle.py,,\n",
}


class Tree:
    """Modules that call each other, and random changes to them."""

    def __init__(self, project, chance):
        self.project, self.root, self.chance, self.versions = project, project.root, chance, itertools.count(1000)
        project.write({f"m{n}.py": self.source(n) for n in range(FILES)}).commit()
        project.git("branch", "other")
        project.write(LIBRARY | {".git/info/exclude": "env\n"})

    def source(self, n):
        other = self.chance.randrange(FILES)
        return (
            f"from m{other} import step{other} as after\n\n\n"
            f"def step{n}(order):\n    return after(order) + {next(self.versions)}\n"
        )

    def change(self):
        n, kind = self.chance.randrange(FILES), self.chance.random()
        path = next(self.root.glob(f"**/m{n}.py"), None)
        if path is None or kind < 0.5:
            (path or self.root / f"m{n}.py").write_text(self.source(n))
        elif kind < 0.6:
            path.unlink()
        elif kind < 0.8:
            folder = self.root / self.chance.choice(["", "a", "a/b", f"new{next(self.versions)}"])
            os.renames(path, folder / path.name)
        elif kind < 0.9:
            (self.root / ".gitignore").write_text(f"m{n}.py\n")
        else:
            self.project.commit()
            self.project.git("checkout", "-q", self.chance.choice(["main", "other"]))

    def question(self):
        name = f"step{self.chance.randrange(FILES)}"
        return self.chance.choice(
            [
                ("explore", {"target": name}),
                ("explore", {"target": name, "show": "callers"}),
                ("explore", {"target": "text:return after"}),
                ("context", {"query": f"what comes after {name} for an order?"}),
                ("explore", {"target": "dep:kettle:fill"}),
                ("detect_changes", {}),
            ]
        )


class Faults:
    """Each public method injects one fault and says whether it could. `heal` ends those that last."""

    def __init__(self, root, home, chance):
        self.root, self.cache, self.chance, self.env = root, home / "cache", chance, {"DAYPACK_HOME": str(home)}
        self.healing, self.killed = contextlib.ExitStack(), set()
        self.servers = [self._start(number) for number in range(3)]

    def _start(self, number):
        # All but the first trust their watcher, as in a large tree.
        patience = {"pool__FILE_SECONDS": 5, "pool__TEXT_SECONDS": 3, "index__WAIT_SECONDS": 4}
        return Server(self.root, env=self.env, scan__SMALL_TREE=99 if number == 0 else 0, **patience)

    def _heal(self):
        self.healing.close()
        for number in self.killed:
            self.servers[number].__exit__()
            self.servers[number] = self._start(number)
        self.killed.clear()

    def _signal_workers(self, number):
        workers = [worker for server in self.servers if server.process.poll() is None for worker in server.workers()]
        if not workers:
            return False
        worker = self.chance.choice(workers)
        quietly(worker.send_signal, number)
        self.healing.callback(quietly, worker.resume)
        return True

    def _on_database(self, act):
        """The project's index, or the library's."""
        found = sorted(self.cache.glob("indexes/*/*.db"))
        return bool(found) and quietly(act, self.chance.choice(found))

    def kill_server(self):
        number = self.chance.randrange(len(self.servers))
        self.killed.add(number)
        return self.servers[number].process.poll() is None and quietly(self.servers[number].process.kill)

    def kill_command(self):
        """As soon as it has a worker, which it starts only while it holds the writer's lock; or at any moment."""
        with psutil.Popen(
            [*command(), "index"], cwd=self.root, env=os.environ | self.env, stdout=subprocess.PIPE
        ) as run:
            end = time.monotonic() + self.chance.uniform(0, 1.5)
            while time.monotonic() < end and run.poll() is None and not run.children():
                time.sleep(0.01)
            return run.poll() is None and quietly(run.kill)

    def kill_worker(self):
        return self._signal_workers(signal.SIGKILL)

    def hang_worker(self):
        return self._signal_workers(signal.SIGSTOP)

    def full_disk(self):
        """No file can grow past a size that leaves room for the payload log, but not for the index."""
        for server in self.servers:
            quietly(server.process.rlimit, psutil.RLIMIT_FSIZE, (self.chance.randrange(20_000, 60_000), -1))
            self.healing.callback(quietly, server.process.rlimit, psutil.RLIMIT_FSIZE, (-1, -1))
        return True

    def read_only_cache(self):
        self.healing.callback(subprocess.run, ["chmod", "-Rf", "u+w", self.cache])
        return subprocess.run(["chmod", "-Rf", "a-w", self.cache]).returncode == 0

    def truncate_database(self):
        return self._on_database(lambda file: os.truncate(file, int(file.stat().st_size * self.chance.random())))

    def junk_database(self):
        return self._on_database(lambda file: file.write_bytes(self.chance.randbytes(file.stat().st_size)))

    def delete_database(self):
        return self._on_database(os.unlink)

    def delete_cache(self):
        return quietly(shutil.rmtree, self.cache)

    def kill_watchers(self):
        """watchfiles ends on a name that is not UTF-8."""
        name = os.path.join(os.fsencode(self.root), b"\xff")
        open(name, "w").close()
        return quietly(os.unlink, name)


def quietly(act, *arguments):
    """The process or file may be gone already."""
    try:
        act(*arguments)
    except (psutil.NoSuchProcess, FileNotFoundError, PermissionError):
        return False
    except OSError as error:
        if "not empty" not in str(error):
            raise
    return True


def orphans(root):
    """Processes that still name the root after some seconds: workers do."""
    found = [process for process in psutil.process_iter(["cmdline"]) if str(root) in (process.info["cmdline"] or ())]
    return [process for process in psutil.wait_procs(found, timeout=10)[1] if process.status() != psutil.STATUS_ZOMBIE]


def take_log(home):
    """The calls logged since the last look. The log is emptied, so that it stays below the limit of `full_disk`."""
    log = home / "state/payloads.jsonl"
    rows = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    log.unlink(missing_ok=True)
    return {row["tool_use_id"]: row["bytes"] for row in rows}


class Referee:
    """Asks every server a question, judges the replies against a fresh index, and counts the outcomes."""

    def __init__(self, tree, faults, home):
        self.tree, self.faults, self.home = tree, faults, home
        self.outcomes, self._tags = Counter(), itertools.count()

    def ask_all(self):
        asked = [(server, self.tree.question(), str(next(self._tags))) for server in self.faults.servers]
        return [(server, question, tag, server.start(*question, tag)) for server, question, tag in asked]

    def check_hook(self):
        """The hook gives the map of a fresh index, says that it is incomplete, or stays silent."""
        prompt = f"What does `step{self.tree.chance.randrange(FILES)}` do after an order?"
        event = json.dumps({"hook_event_name": "UserPromptSubmit", "cwd": str(self.tree.root), "prompt": prompt})
        environment = os.environ | self.faults.env | {"DAYPACK_HOOK_SECONDS": "20"}
        done = subprocess.run(
            [*command(), "hook"], input=event, env=environment, capture_output=True, text=True, timeout=HANG
        )
        assert (done.returncode, done.stderr) == (0, "")
        text = json.loads(done.stdout)["hookSpecificOutput"]["additionalContext"] if done.stdout else ""
        if text and not text.startswith("incomplete"):
            with fresh_session(self.tree.root) as fresh:
                assert text == fresh.run("context", {"query": prompt, "mode": "map"}, flags={"unasked": True}).text
        self.outcomes["hook's map" if text else "hook silent"] += 1

    def check(self, calls, *, healthy, racing=()):
        results = [(question, tag, server.reply(number), server) for server, question, tag, number in [*racing, *calls]]
        logged = take_log(self.home)
        with fresh_session(self.tree.root) as fresh:
            for position, ((tool, arguments), tag, reply, server) in enumerate(results):
                if reply is None:
                    assert self.faults.servers.index(server) in self.faults.killed
                    self.outcomes["killed"] += 1
                    continue
                text = reply["result"]["content"][0]["text"]
                assert logged[tag] == len(text.encode())
                if reply["result"].get("isError"):
                    assert not healthy and text.startswith("Cannot use the index") and "\n" not in text, text
                    self.outcomes["error"] += 1
                elif text.startswith("incomplete"):
                    self.outcomes["incomplete"] += 1
                elif "searchable as text only" in text:  # two workers in a row were lost on one file
                    self.outcomes["says that a file is unparsed"] += 1
                elif position < len(racing):  # asked while the tree changed, so there is no one right answer
                    self.outcomes["racing"] += 1
                else:
                    assert text == fresh.run(tool, arguments).text, text
                    self.outcomes["right"] += 1


def test_faults_give_no_wrong_answer_hang_lost_row_or_orphan(make_project, tmp_path):
    chance = random.Random(int(os.environ.get("DAYPACK_TEST_SEED", 1)))
    kinds = [name for name in vars(Faults) if not name.startswith("_")] * 2
    kinds.remove("kill_server")  # half as often, since a new server costs more than all the others together
    wanted, home = int(os.environ.get("DAYPACK_TEST_FAULTS", len(kinds))), tmp_path / "home"
    tree = Tree(make_project(), chance)
    faults = Faults(tree.root, home, chance)
    referee = Referee(tree, faults, home)
    outcomes = referee.outcomes
    injected = Counter()
    deck = []  # the kinds of fault still to be drawn, so that each comes up
    try:
        referee.check(referee.ask_all(), healthy=True)
        while injected.total() < wanted:
            racing = referee.ask_all() if chance.random() < 0.3 else []
            for _ in range(chance.randint(1, 6)):
                tree.change()
            calls = []
            for turn in range(4):  # two faults before the calls, two in the middle of them
                deck = deck or chance.sample(kinds, len(kinds))
                time.sleep(chance.uniform(0, 0.05))
                kind = deck.pop()
                injected[kind] += getattr(faults, kind)()
                calls = referee.ask_all() if turn == 1 else calls
            referee.check(calls, healthy=False, racing=racing)
            referee.check_hook()
            faults._heal()
            if chance.random() < 0.4 or injected.total() >= wanted:  # servers recover unasked
                before, end = outcomes["right"], time.monotonic() + HANG
                while outcomes["right"] < before + len(faults.servers):
                    assert time.monotonic() < end
                    before = outcomes["right"]
                    referee.check(referee.ask_all(), healthy=True)
                referee.check_hook()
    finally:
        faults.healing.close()
        for server in faults.servers:
            server.__exit__()
        print(f"\n{injected.total()} faults: {dict(injected)}\nreplies: {dict(outcomes)}")
    assert outcomes["right"] > wanted / 4 and outcomes["hook's map"]
    assert not orphans(tree.root)


def test_servers_and_commands_share_a_repository_under_constant_edits(make_project, private_home):
    seconds = float(os.environ.get("DAYPACK_TEST_SOAK_SECONDS", 0))
    tree, stop, samples, commands = Tree(make_project(), random.Random(2)), threading.Event(), [], []
    outcomes = Counter()

    def edit():
        while not stop.wait(0.25):
            tree.change()

    def run_commands():
        while not commands or not stop.wait(1):
            commands.append(tree.project.cli("explore", "step1", "--show", "callers"))

    with contextlib.ExitStack() as stack:
        count = 8 if seconds else 2
        servers = [stack.enter_context(Server(tree.root, scan__SMALL_TREE=99 if n % 2 else 0)) for n in range(count)]
        for server in servers:
            server.call("context", query="step1")
        threads = stack.enter_context(ThreadPoolExecutor())
        for job in edit, run_commands:
            stack.callback(threads.submit(job).result)
        stack.callback(stop.set)
        end = time.monotonic() + (seconds or 3)
        while time.monotonic() < end or len(samples) < 4:
            for server, number in [(server, server.start(*tree.question())) for server in servers]:
                result = server.reply(number)["result"]
                assert not result.get("isError"), result
                outcomes["incomplete" if result["content"][0]["text"].startswith("incomplete") else "complete"] += 1
            wal, database = (sum(f.stat().st_size for f in private_home.rglob(name)) for name in ("*-wal", "*.db"))
            samples.append((max(server.process.memory_info().rss for server in servers), wal, database))
            time.sleep(0.5)
    quarters = [samples[len(samples) * n // 4 : len(samples) * (n + 1) // 4] for n in range(4)]
    memory, wal, database = ([statistics.mean(s[n] for s in part) / 2**20 for part in quarters] for n in range(3))
    print(f"\n{dict(outcomes)}, {len(commands)} commands; MB by quarter: {memory=} {wal=} {database=}")
    assert [(done.returncode, done.stderr) for done in commands] == [(0, "")] * len(commands)
    assert len(log_path().read_text().splitlines()) == count + outcomes.total() + len(commands)
    assert not orphans(tree.root)
    assert max(sample[1] for sample in samples) < 16 * 2**20
    assert memory[3] < 1.1 * memory[1]
