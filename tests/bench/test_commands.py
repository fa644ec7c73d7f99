"""The benchmarks end to end, on a small history. The peer is a stand-in script with CodeGraph's name."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner
from daypack.bench.checkouts import Snapshot, checkout
from daypack.bench.cli import bench
from daypack.bench.retrieval.mine import mine_fixes
from daypack.bench.speed import measures, starts
from daypack.indexer.errors import DaypackError

CART = """\
def total(items):
    amount = sum(item.price for item in items)
    return amount


def discount(amount, coupon):
    return amount - coupon.value
"""
TEST = "from shop.cart import discount\n\n\ndef test_discount(coupon):\n    assert discount(9, coupon)\n"
HEADER = "import decimal\n\n\n"
FIXED = HEADER + CART.replace("amount - coupon.value", "max(amount - coupon.value, 0)")
PEER = """\
import pathlib, sys
with open(pathlib.Path(__file__).with_name("calls"), "a") as log:
    print(sys.argv[1], file=log)
if "crash" in sys.argv[-1]:
    sys.exit("out of luck")
print("1.0" if sys.argv[1] == "--version" else f"{pathlib.Path.cwd()}/shop/tax.py, then shop/cart.py")
"""


@pytest.fixture
def shop(make_project, tmp_path):
    """Its commits are `first`, `base`, `moved` and `fix`."""
    shop = make_project({"package.json": '{"version": "1.2.3"}'}, root=tmp_path / "repos" / "shop")
    shop.first = shop.commit("Start")
    files = {"shop/cart.py": CART, "shop/tax.py": "def vat(amount):\n    return amount / 5\n"}
    shop.base = shop.write(files | {"tests/test_cart.py": TEST}).commit("Add a cart")
    shop.moved = shop.write({"shop/cart.py": HEADER + CART}).commit("Import decimal")
    test = TEST + "    assert discount(0, coupon) == 0\n"
    shop.fix = shop.write({"shop/cart.py": FIXED, "tests/test_cart.py": test}).commit(
        "Fix negative amount after a coupon discount (#7)"
    )
    return shop


@pytest.fixture
def run(tmp_path):
    """Runs a benchmark on task rows, and returns its output."""

    def run(name, rows, *options):
        tasks = tmp_path / "tasks.jsonl"
        tasks.write_text("".join(json.dumps(row) + "\r\n" for row in rows), encoding="utf-8-sig")
        given = [tasks, "--repos", tmp_path / "repos"] if rows else []
        arguments = [name, *given, "--work", tmp_path / "work", *options]
        result = CliRunner().invoke(bench, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture
def records(tmp_path):
    return lambda name: list(map(json.loads, (tmp_path / f"work/records/{name}.jsonl").read_text().splitlines()))


def task(shop, query="coupon discount", **fields):
    return {"id": query, "repo": "acme/shop", "rev": shop.base, "query": query, "gold": {"shop/cart.py": []}} | fields


def test_a_checkout_has_the_past_and_not_the_future(shop, tmp_path):
    def has(root, commit):
        return subprocess.run(["git", "cat-file", "-e", commit], cwd=root, capture_output=True).returncode == 0

    whole = checkout(Snapshot(shop.root, shop.base), tmp_path / "work", "tool")
    assert (whole / "shop/cart.py").read_text() == CART
    assert [has(whole, commit) for commit in (shop.first, shop.base, shop.moved)] == [True, True, False]
    part = checkout(Snapshot(shop.root, shop.base, "shop"), tmp_path / "work", "tool")
    assert sorted(os.listdir(part)) == [".git", "shop"]
    assert not has(part, shop.base)


def test_a_mined_fix_has_the_line_numbers_of_the_older_revision(shop):
    (row,) = mine_fixes(shop.root)
    assert (row["rev"], row["query"]) == (shop.base, "Fix negative amount after a coupon discount")
    assert row["gold"] == {"shop/cart.py": [[7, 7]]}


def test_a_fix_of_lines_that_came_later_is_not_mined(shop):
    shop.write({"shop/cart.py": FIXED + "LIMIT = 9\n"}).commit("Add a limit")
    shop.write({"shop/cart.py": FIXED + "LIMIT = 10\n"}).commit("Fix the limit on items")
    assert [row["id"] for row in mine_fixes(shop.root)] == [shop.fix[:12]]


def test_mined_fixes_are_run_and_charted(shop, run, records, tmp_path):
    output = run("fixes", [], "--mine", shop.root / "shop", "--chart")
    assert "budget 8,000" in output
    assert (tmp_path / "work/records/fixes/chart.png").read_bytes().startswith(b"\x89PNG")
    for tool in "daypack", "bm25":
        by_budget = {record["budget"]: record for record in records(f"fixes/{tool}")}
        assert by_budget[2000]["scores"] == {"first": 1, "in three": 1, "shown": 1}
        assert all(record["v"] == 1 and record["tokens"] <= budget for budget, record in by_budget.items())


def test_a_walkthrough_reports_the_fact_that_it_missed(shop, run, records):
    facts = [{"path": "shop/tax.py", "line": "return amount / 5"}, {"path": "shop/cart.py", "line": "return amount"}]
    output = run("walkthroughs", [task(shop, "vat", facts=facts)], "--tool", "bm25")
    assert records("walkthroughs/bm25")[0]["scores"] == {"lines shown": 0.5, "complete": 0}
    assert "missed: shop/cart.py: return amount" in output


@pytest.mark.skipif(os.name == "nt", reason="the stand-in is a script with a shebang")
def test_a_peer_is_asked_once_and_its_failures_are_kept(shop, run, records, tmp_path, monkeypatch):
    peer = tmp_path / "bin" / "codegraph"
    peer.parent.mkdir()
    peer.write_text(f"#!{sys.executable}\n{PEER}")
    peer.chmod(0o755)
    monkeypatch.setenv("PATH", f"{peer.parent}{os.pathsep}{os.environ['PATH']}")
    rows = [task(shop), task(shop, "crash")]
    run("questions", rows, "--tool", "codegraph")
    answered, failed = records("questions/codegraph")
    assert (answered["files"], answered["scores"]["first"]) == (["shop/tax.py", "shop/cart.py"], 0)
    assert "out of luck" in failed["error"]
    assert set(failed["scores"].values()) == {0}

    with (tmp_path / "work/records/questions/codegraph.jsonl").open("a") as interrupted:
        interrupted.write('{"v": 1, "ke')
    run("questions", rows, "--tool", "codegraph")
    calls = peer.with_name("calls").read_text().split()
    assert (calls.count("init"), calls.count("explore")) == (1, 3)

    peer.unlink()
    rows[0]["gold"] = {"shop/tax.py": []}
    output = run("questions", rows, "--tool", "bm25")
    assert "| codegraph 1.0 | 2     | 0.500" in output
    assert "codegraph failed on crash" in output


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"repo": "acme/other"}, "no clone of acme/other"),
        ({"rev": "--output=x"}, "has no commit '--output=x'"),
        ({"gold": {}}, r"tasks.jsonl:1 is no task"),
        ({"gold": {"shop/cart.py": [[70, 71]]}}, r"\[70, 71\] is no range of lines in shop/cart.py"),
        ({"gold": None}, r"tasks.jsonl:1 is no task"),
    ],
)
def test_a_bad_task_is_refused(shop, run, change, message):
    with pytest.raises(DaypackError, match=message):
        run("fixes", [task(shop, **change)])


def test_review_applies_one_file_and_then_the_noise(shop, run, records, tmp_path):
    row = {"repo": "shop", "commit": shop.fix, "apply": "shop/cart.py", "tests": ["tests/test_cart.py"]}
    run("review", [row])
    hidden, plain, noisy = records("review/paths")
    assert hidden["scores"] == {"tests": 1}
    assert plain["scores"] == {"file first": 1, "in three": 1, "function first": 0}
    assert noisy["files"][:3] == ["VERSION", "package.json", "shop/cart.py"]
    assert [set(record["scores"].values()) for record in records("review/daypack")] == [{1}] * 3
    (root,) = (tmp_path / "work/checkouts/paths").iterdir()
    assert (root / "shop/cart.py").read_text() == HEADER + CART
    assert not (root / "VERSION").exists()


def test_speed_takes_every_measure_on_a_copy(shop, run, records, monkeypatch):
    for module, name in (measures, "REPEATS"), (starts, "PROMPTS"), (measures, "IDLE_SECONDS"):
        monkeypatch.setattr(module, name, 1)
    monkeypatch.setattr(measures, "SETTLE_SECONDS", 0)
    output = run("speed", [], shop.root, "--tool", "daypack")
    (record,) = records("speed")
    assert record["notes"] == ([] if shutil.which("rg") else ["daypack: grep has no floor, because rg is not on PATH"])
    figures = record["figures"]
    assert {"grep p50, ms", "product source answers, s", starts.MAP} < set(figures)
    assert figures["found by explore, of 4 definitions"] == {"daypack": 4}
    assert set(figures["cold index, s"]) == set(figures["handshake, ms"]) == {"daypack", "bare"}
    assert {"save to answer, ms", "switch of 2 files to answer, ms", "second worktree ÷ cold index"} < set(figures)
    assert "daypack ÷ bare" in output
    assert (shop.git("status", "--porcelain"), shop.git("branch")) == ("", "* main")
