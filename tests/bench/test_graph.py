"""`daypack bench graph`: the oracles on tiny projects, the scoring rules, and the command."""

import json
import re
import shutil
import subprocess
import sys
import textwrap

import pytest
from daypack.bench.graph.score import score
from daypack.bench.graph.truth import CompilerCall, Truth, find_truth
from daypack.indexer.errors import DaypackError

PYTHON = """
    file: src/shop/__init__.py
    file: src/shop/_io.py
    def total(): ...
    class Cart:
        def get(self): ...
    file: src/shop/broken.py
    def f(:
    file: src/shop/app.py
    from shop._io import Cart, total as due
    def checkout(cart: Cart, unknown):
        "größe"; due()  # => total src/shop/_io.py
        Cart()  # => Cart src/shop/_io.py
        cart.get()  # => get src/shop/_io.py
        "".strip()  # => strip -
        unknown.run()  # => run ?
"""
TYPESCRIPT = """
    file: tsconfig.json
    {"extends": "not-installed", "compilerOptions": {"paths": {"@/*": ["./src/*"]}}}
    file: src/cart.ts
    export interface Store { save(): void }
    export class Cart { add = () => 1; get(): void; get(key?: string) {} }
    export const total = () => 0
    file: src/index.ts
    export { total as due, Cart, type Store } from "./cart"
    file: src/app.ts
    import { due, Cart, type Store } from "@/index"
    export function checkout(store: Store, done: () => void, unknown: any) {
      due() // => total src/cart.ts
      const cart = new Cart() // => Cart src/cart.ts
      cart.add() // => add src/cart.ts
      cart?.get() // => get src/cart.ts
      " ".trim() // => trim -
      store.save() // => save ?
      done() // => done ?
      unknown.run() // => run ?
    }
"""
GO = """
    file: go.mod
    module example.com/shop
    require example.com/absent v1.0.0
    file: cart/cart.go
    package cart
    type Store interface{ Save() }
    type Base struct{}
    func (Base) Add() {}
    type Cart struct{ Base }
    func New[T any]() *Cart { return nil }
    file: app_test.go
    package shop
    import ("unicode/utf8"; "example.com/absent"; "example.com/shop/cart")
    func checkout(store cart.Store) {
        c := cart.New[int]() // => New cart/cart.go
        c.Add() // => Add cart/cart.go
        utf8.RuneLen('a') // => RuneLen -
        store.Save() // => Save ?
        other := absent.Open() // => Open -
        other.Add() // => Add ?
    }
"""
JAVA = """
    file: shop/Base.java
    package shop;
    abstract class Base { void add() {} abstract void save(); }
    file: shop/Cart.java
    package shop;
    class Cart<T> extends Base { void add(int count) {} void save() {} }
    file: shop/App.java
    package shop;
    import absent.Other;
    class App {
      void checkout(Base base, Other other) {
        var cart = new Cart<String>(); // => Cart shop/Cart.java
        cart.add(); // => add shop/Base.java
        cart.add(2); // => add shop/Cart.java
        new Base() { void save() {} }; // => Base shop/Base.java
        "".trim(); // => trim -
        base.save(); // => save ?
        other.add(); // => add ?
      }
    }
"""


def write_project(root, project):
    """Returns the calls that the `=>` comments expect."""
    expected = []
    parts = re.split(r"^file: (.*)\n", textwrap.dedent(project), flags=re.MULTILINE)
    for path, text in zip(parts[1::2], parts[2::2], strict=True):
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")
        for number, line in enumerate(text.split("\n"), 1):
            if match := re.search(r"(?:#|//) => (\S+) (\S+)$", line):
                expected.append(CompilerCall(path, number, *match.groups()))
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    subprocess.run(["git", "add", "."], cwd=root, check=True)
    return sorted(expected)


def works(*command):
    return shutil.which(command[0]) and subprocess.run(command, capture_output=True).returncode == 0


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("DAYPACK_HOME", str(tmp_path / "home"))


@pytest.mark.parametrize(
    ("project", "probe"),
    [
        pytest.param(PYTHON, (sys.executable, "-c", "import jedi"), id="python"),
        pytest.param(TYPESCRIPT, ("node", "-e", "require('typescript').createProgram.name"), id="typescript"),
        pytest.param(GO, ("go", "version"), id="go"),
        pytest.param(JAVA, ("javac", "-version"), id="java"),
    ],
)
def test_oracle_gives_each_call_its_verdict(tmp_path, project, probe):
    if not works(*probe):
        pytest.skip("this compiler is not installed")
    expected = write_project(tmp_path / "shop", project)
    assert find_truth(tmp_path / "shop").calls == expected


def test_missing_compiler_is_named(tmp_path, monkeypatch):
    write_project(tmp_path / "shop", GO)
    monkeypatch.setattr(shutil, "which", lambda name: None)
    with pytest.raises(DaypackError, match=r"needs `go`\. Put Go"):
        find_truth(tmp_path / "shop")


def test_only_decided_names_are_judged():
    calls = [
        CompilerCall("app", 1, "right", "lib"),
        CompilerCall("app", 2, "missed", "lib"),
        CompilerCall("app", 3, "get", "-"),
        CompilerCall("app", 4, "mixed", "lib"),
        CompilerCall("app", 5, "mixed", "?"),
        CompilerCall("app", 6, "local", "app"),
        CompilerCall("app", 7, "beyond", "scripts"),
    ]
    names = "right", "get", "mixed", "local", "unseen"
    edges = [("app", name, "lib") for name in names]
    edges += [("app", "mixed", "other"), ("app", "local", "app"), ("app", "beyond", "scripts"), ("scripts", "f", "lib")]
    result = score(Truth("", "", ["app", "lib", "other"], calls), edges)
    assert result.false == {("app", "get", "lib"), ("app", "local", "lib")}
    assert result.missed == {("app", "missed", "lib")}
    assert result.unjudged == {("app", "mixed", "other"), ("app", "unseen", "lib")}
    assert (result.precision, result.recall) == (1 / 3, 2 / 3)


def test_no_edges_have_no_precision():
    result = score(Truth("", "", ["app", "lib"], [CompilerCall("app", 1, "f", "lib")]), [])
    assert (result.precision, result.recall) == (None, 0)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """A checkout, with its truth and an export beside it."""
    folder = tmp_path_factory.mktemp("graph")
    write_project(folder / "shop", PYTHON)
    find_truth(folder / "shop", "src", folder / "truth.json")
    edge = {"kind": "calls", "from_path": "src/shop/app.py", "to_path": "src/shop/_io.py", "certain": True}
    rows = [
        {"kind": "symbol", "name": "checkout"},
        edge | {"to_name": "total"},
        edge | {"to_name": "strip"},
        edge | {"to_name": "get", "certain": False},
        edge | {"to_name": "Cart", "kind": "imports"},
    ]
    # As PowerShell's `>` saves it.
    (folder / "edges.jsonl").write_text("".join(json.dumps(row) + "\r\n" for row in rows), "utf-16", newline="")
    return folder


def bench(folder, *arguments):
    command = [sys.executable, "-c", "from daypack.server.cli import main; main()", "bench", "graph", "shop"]
    command += ["--under", "src", "--truth", "truth.json", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def test_command_scores_certain_calls_only(shop):
    figures = json.loads(bench(shop, "--edges", "edges.jsonl", "--json").stdout)["tools"]["daypack"]
    assert figures == {"precision": 1 / 2, "recall": 1 / 3, "right": 1, "false": 1, "missed": 2, "unjudged": 0}


@pytest.mark.parametrize(
    ("listing", "starts"),
    [
        ("false", ['src/shop/app.py:6 strip -> src/shop/_io.py (compiler: a library): "".strip()']),
        ("missed", ["src/shop/app.py:4 Cart -> src/shop/_io.py: Cart()", "src/shop/app.py:5 get -> src/shop/_io.py"]),
    ],
)
def test_command_lists_edges_with_their_lines(shop, listing, starts):
    lines = bench(shop, "--edges", "edges.jsonl", "--list", listing).stdout.split("daypack:\n")[1].splitlines()
    assert all(line.startswith(start) for line, start in zip(lines, starts, strict=True))


@pytest.mark.parametrize(
    ("path", "text", "said"),
    [
        ("shop/src/shop/app.py", "print()", "made from other sources"),
        ("truth.json", "[1", "is no truth file"),
        ("truth.json", '{"v": 2}', "Upgrade daypack"),
        ("edges.jsonl", '\n{"kind": "calls"}', "Line 2 of edges.jsonl"),
    ],
)
def test_bad_input_is_one_line_and_overwrites_nothing(shop, tmp_path, path, text, said):
    folder = shutil.copytree(shop, tmp_path / "copy")
    (folder / path).write_text(text)
    before = (folder / "truth.json").read_bytes()
    done = bench(folder, "--edges", "edges.jsonl")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert said in done.stderr
    assert (folder / "truth.json").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "said"), [(["--under", ".."], "is no folder of"), (["--list", "false", "--json"], "cannot go with")]
)
def test_bad_arguments_are_refused(shop, arguments, said):
    done = bench(shop, *arguments)
    assert done.returncode == 2
    assert said in done.stderr


def test_command_scores_the_export_of_a_fresh_index(shop, monkeypatch, tmp_path):
    monkeypatch.setenv("DAYPACK_HOME", str(tmp_path))
    figures = json.loads(bench(shop, "--json").stdout)["tools"]["daypack"]
    assert (figures["right"], figures["false"], figures["missed"]) == (3, 0, 0)
