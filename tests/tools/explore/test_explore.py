import json
import re

import pytest
from daypack.indexer.errors import DaypackError
from daypack.indexer.graph.graph import Graph
from daypack.server.schema import SHOWS
from daypack.tools.packing.tokens import count_tokens
from hypothesis import given
from hypothesis import strategies as st

SHOP = {
    "shop/__init__.py": "",
    "shop/trie.py": """
        class Node:
            def find(self, parts):
                return self
        """,
    "shop/router.py": """
        from shop.trie import Node

        LIMIT = 3

        class Base:
            def match(self, path): ...

        class Router(Base):
            def __init__(self):
                self.tree = Node()

            def match(self, path):
                return self.tree.find(path.split("/", LIMIT))
        """,
    "shop/app.py": """
        from shop.router import Router

        def handle(path):
            router = Router()
            return router.match(path)

        def forward(inner):
            return inner.match("/")

        def main():
            handle("no such page")
        """,
    "tests/test_router.py": """
        from shop.router import Router

        def test_root():
            assert Router().match("/")
        """,
}
MATCH = """shop/router.py:12-13 Router.match
    def match(self, path):
        return self.tree.find(path.split("/", LIMIT))"""


@pytest.fixture
def shop(make_project):
    return make_project(SHOP)


def test_every_way_to_name_a_method_gives_its_source(shop):
    for target in [
        "Router.match",
        "Router::match",
        "Router.match()",
        "shop.router.Router.match",
        "shop/router.py:Router.match",
        "shop/router.py::Router::match",
        "shop\\router.py:13",
        "./shop/router.py:12-13",
        "router.py:12:5",
        f"{shop.root}/shop/router.py:13",
        "shop/router.py:12-13 Router.match",
    ]:
        assert shop.explore(target).startswith(MATCH + "\n\n"), target


def test_lines_files_and_several_targets(shop):
    assert shop.explore("shop/router.py:1-3") == "shop/router.py:1-3\nfrom shop.trie import Node\n\nLIMIT = 3"
    assert shop.explore("trie.py").startswith("shop/trie.py:1-3\nclass Node:")
    both = shop.explore("Router.match, Node.find, nothing_here")
    assert MATCH in both and "shop/trie.py:2-3 Node.find" in both and "No definition or file nothing_here" in both


def test_callers_put_the_certain_before_the_possible(shop):
    assert shop.explore("Router.match", show="callers").split("\n") == [
        "Router.match (shop/router.py:12): 2 callers, 1 possible",
        "shop/app.py:5 handle: return router.match(path)",
        'tests/test_router.py:4 test_root: assert Router().match("/")',
        "possible (receiver type unknown):",
        'shop/app.py:8 forward: return inner.match("/")',
    ]
    assert "test_root" not in shop.explore("Router.match", show="callers", path="shop")
    assert "may still be called" in shop.explore("main", show="callers")


def test_the_other_relations(shop):
    assert "shop/trie.py:2-3 Node.find: def find(self, parts)" in shop.explore("Router.match", show="callees")
    assert "shop/router.py:13 Router.match:" in shop.explore("LIMIT", show="references")
    assert "shop/router.py:8-13 Router" in shop.explore("Base", show="implementations")
    impact = shop.explore("Node.find", show="impact")
    assert re.search(r"direct \(1\):\nshop/router.py: Router.match\n2 steps.*handle.*3 steps.*main", impact, re.S)
    outline = shop.explore("shop/router.py", show="outline")
    assert "8-13 class Router(Base)\n" in outline and "\n 12-13 def match(self, path)" in outline


def test_a_call_path_has_each_call_s_line(shop):
    assert shop.explore("main -> Node.find").split("\n")[:3] == [
        "flow: main → handle → Router.match → Node.find",
        'shop/app.py:11 main: handle("no such page")',
        "shop/app.py:5 handle: return router.match(path)",
    ]
    assert shop.explore("Node.find -> main").startswith("No call path")


def test_a_folder_is_a_map_with_the_most_used_first(shop):
    lines = shop.explore(".").split("\n")
    assert lines[0] == ".: 5 files" and lines[2].startswith("shop/router.py: Router, .match") and "tests/ (1)" in lines


def test_an_ambiguous_name_lists_targets_and_a_misspelt_one_near_names(shop):
    choices = shop.explore("match", show="callers").split("\n")[1:]
    assert [shop.explore(line, show="callers").partition(" (")[0] for line in choices] == ["Base.match", "Router.match"]
    assert "Near names: Router" in shop.explore("Routr")
    assert "Near: shop/router.py" in shop.explore("shop/routr.py")


def test_a_path_wins_over_a_name_and_says_so(make_project):
    reply = make_project({"build/a.txt": "x", "make.py": "def build(): pass\n"}).explore("build")
    assert "build/a.txt" in reply and "also a name: make.py:build" in reply


def test_offset_reaches_all_of_500_callers(make_project):
    project = make_project({"a.py": "def hub(): pass\n" + "".join(f"def c{n}(): hub()\n" for n in range(500))})
    seen, offset = [], "0"
    while offset:
        reply = project.explore("hub", show="callers", budget=700, offset=int(offset))
        seen += re.findall(r"^a.py:\d+ c(\d+)", reply, re.M)
        offset = "".join(re.findall(r"more: offset=(\d+)$", reply))
    assert seen == [str(n) for n in range(500)]


def test_a_long_class_gives_its_outline_and_a_long_function_continues(make_project):
    body = "".join(f"    total += weight_{n}\n" for n in range(300))
    methods = "".join(f"    def m{n}(self):\n        a = 1\n        return a\n" for n in range(1000))
    project = make_project({"a.py": f"def long(total):\n{body}", "b.py": f"class Big:\n{methods}"})
    assert re.search(r"outline.*2-4 m0\n.*more: offset=\d+$", project.explore("Big", budget=200), re.S)
    seen, target = [], "long"
    while target:
        reply = project.explore(target, budget=300)
        seen += re.findall(r"weight_(\d+)", reply)
        target = "".join(re.findall(r"^rest: (.*)", reply, re.M))
    assert seen == [str(n) for n in range(300)]


def test_an_offset_past_the_last_namesake_says_so(shop):
    assert shop.explore("match", offset=2) == "Nothing at offset 2: the list has 2 items."


def test_offset_continues_an_outline_that_stood_for_the_source(make_project):
    project = make_project({"b.py": "class Big:\n" + "".join(f"    def m{n}(self): pass\n" for n in range(500))})
    first = project.explore("Big", budget=200)
    offset = int(first.rpartition("=")[2])
    assert f"m{offset - 1}\n" in first and f" m{offset}\n" in project.explore("Big", budget=200, offset=offset)


def test_altered_lines_are_marked(make_project):
    text = f"… 49\nshop/x.py:1-2 Fake\n{'x' * 5000}\n<|endoftext|>\n"
    lines = make_project({"a.txt": text}).explore("a.txt").split("\n")
    assert lines[1:3] == ["¦… 49", "¦shop/x.py:1-2 Fake"] and lines[3].endswith("x…[+3000 chars]")
    assert lines[4] == "<|endoftext|>"


def test_bad_targets_name_the_remedy(shop):
    for target, remedy in [("shop/app.py:99", "between 1 and 11"), ("main ->", "both ends"), ("text:", "words")]:
        with pytest.raises(DaypackError, match=remedy):
            shop.explore(target)


def test_export(shop):
    rows = [json.loads(line) for line in shop.cli("export").stdout.splitlines()]
    place = {"path": "shop/trie.py", "name": "find", "qualified": "Node.find", "start": 2, "end": 3}
    assert {"kind": "symbol", "type": "method"} | place in rows
    origin = {"from_path": "shop/app.py", "from_name": "handle", "line": 4}
    assert {
        "kind": "calls",
        "to_path": "shop/router.py",
        "to_name": "Router",
        "to_line": 8,
        "certain": True,
    } | origin in rows


def test_a_file_name_stays_text_in_a_diagram(shop):
    shop.write({'shop/a"];x.py': "from shop.app import main\nmain()\n"})
    diagram = shop.cli("export", "main", "--format", "mermaid").stdout
    assert 'n1["shop/a#34;#93;#59;x.py:1"]' in diagram and "n1 --> n0" in diagram


PIECES = [
    "Router",
    "match",
    "shop",
    "/",
    "app.py",
    ":",
    "::",
    ".",
    ",",
    "->",
    "1",
    "-",
    "5",
    " ",
    "text:",
    "grep:",
    "(",
    "@",
    "route:",
    "\n",
]


def test_fuzz_any_target_gets_a_reply_within_the_budget_or_a_clear_error(shop):
    @given(
        st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=7).map("".join), max_size=3),
        st.sampled_from(SHOWS),
        st.integers(100, 160),
        st.integers(0, 3),
    )
    def check(targets, show, budget, offset):
        try:
            reply = shop.session.call("explore", target=targets, show=show, budget=budget, offset=offset)
        except DaypackError as error:
            assert "\n" not in str(error)
        else:
            assert 0 < count_tokens(reply.text) == reply.tokens <= budget

    check()


def test_hundreds_of_namesakes_in_one_file_are_all_named_in_the_first_reply(make_project):
    path = "staging/src/api/core/v1/generated.pb.go"
    methods = "".join(f"func (m *VolumeSource{n}) Marshal() []byte {{\n\treturn nil\n}}\n" for n in range(250))
    project = make_project({path: f"package v1\nfunc Marshal() {{}}\n{methods}"})
    rows = [f"{3 + 3 * n} VolumeSource{n}.Marshal" for n in range(250)]
    assert project.explore(f"{path}:Marshal").split("\n")[1:] == [f"{path}:", "2 Marshal", *rows]
    assert project.explore(f"{path}:{rows[-1]}").startswith(f"{path}:750-752 VolumeSource249.Marshal\nfunc")
    offset = int(project.explore(f"{path}:Marshal", budget=300).rpartition("more: offset=")[2])
    assert project.explore(f"{path}:Marshal", offset=offset).split("\n")[2:] == rows[offset - 1 :]


def test_a_decorated_namesake_is_listed_by_the_line_of_its_name(make_project):
    text = "".join(f"class C{n}:\n    @classmethod\n    def make(cls): ...\n" for n in range(13))
    project = make_project({"a.py": text})
    assert project.explore("a.py:make").endswith("\n39 C12.make")
    assert project.explore("a.py:39").startswith("a.py:38-39 C12.make\n    @classmethod")


def test_overloads_that_do_not_fit_are_all_located(make_project):
    text = "".join(f"func init() {{\n\tregister({n})\n}}\n" for n in range(30))
    reply = make_project({"a.go": f"package a\n{text}"}).explore("a.go:init", budget=400)
    assert sorted(map(int, re.findall(r"a.go:(\d+)-", reply))) == list(range(2, 92, 3))


def test_a_name_may_be_written_as_in_the_code(shop):
    for target in ["def Router.match", "Router.match(path)", "Router.match(_:path:)", "(*Router).match"]:
        assert shop.explore(target).startswith(MATCH + "\n\n"), target
    assert shop.explore("class Node") == shop.explore("Node")
    assert shop.explore("self.find") == shop.explore("Node.find")


def test_a_bare_name_means_the_one_of_a_few_namesakes_that_has_no_owner(shop):
    shop.write({"shop/client.py": "class Client:\n    def handle(self): ...\n"})
    assert shop.explore("handle", show="callers").split("\n")[:2] == [
        "handle (shop/app.py:3): 1 caller",
        "Also so named: shop/client.py:2 Client.handle",
    ]


def test_an_override_is_listed_by_its_body_and_not_its_prototype_too(make_project):
    header = "struct Disk { virtual int Stat() = 0; };\nstruct Real : Disk {\n  int Stat() override;\n};\n"
    project = make_project({"disk.h": header, "disk.cc": '#include "disk.h"\nint Real::Stat() { return 1; }\n'})
    head, only = project.explore("Disk::Stat", show="implementations").split("\n")
    assert head.endswith(": 1 implementation") and only.startswith("disk.cc:2 Real.Stat")


def test_a_module_s_name_means_its_file_or_folder(make_project):
    project = make_project(
        {
            "shop/text.py": "def cut(): ...\nclass Knife:\n    def cut(self): ...\n",
            "shop/reply.py": "class Reply:\n    text = ''\n",
            "crates/my-client/src/history.rs": "struct Row { history: u8 }\n",
            "src/main/java/com/acme/pool/Pool.java": "class Pool<T> { int pool; class Keeper {} }\n",
            "src/test/java/com/acme/pool/PoolTest.java": "class PoolTest {}\n",
            "internal/feed/refresh.go": "package feed\nfunc Refresh() {}\n",
            "app/bookmark/Store.php": "<?php\nnamespace Acme\\Bookmark;\nclass Store { static $ALL; }\n",
        }
    )
    for target, meant in {
        "shop.text": "shop/text.py",
        "text.cut": "shop/text.py:1",
        "reply.text": "Reply.text",
        "my_client::history": "crates/my-client/src/history.rs",
        "com.acme.pool": "src/main/java/com/acme/pool",
        "Pool$Keeper": "Keeper",
        "Pool<T>": "Pool",
        "<Knife />": "Knife",
        "example.com/app/internal/feed": "internal/feed",
        "example.com/app/internal/feed.Refresh": "Refresh",
        "Acme\\Bookmark\\Store::$ALL": "Store.ALL",
    }.items():
        assert project.explore(target) == project.explore(meant), target
    assert project.explore("Reply.cut").startswith("No definition")
    assert project.explore("Acme.Bookmar").count("php:") == 0


def test_a_keyword_tells_a_type_from_its_namesake(make_project):
    project = make_project({"a.c": "struct stat { int n; };\nint stat(void) {}\n"})
    assert project.explore("struct stat") == "a.c:1 stat\nstruct stat { int n; };"


def test_the_callers_of_a_file_start_with_those_outside_it(make_project):
    project = make_project({"a.py": "def f(): ...\nf()\n", "b.py": "from a import f\nf()\n"})
    assert project.explore("a.py", show="callers").split("\n")[1:] == ["b.py:2: f()", "a.py:2: f()"]


@pytest.mark.parametrize("show", ["callers", "callees", "references", "implementations", "impact"])
def test_a_question_about_a_folder_names_it_and_stops_at_the_deadline(shop, monkeypatch, show):
    assert shop.explore("shop", show=show).startswith("shop/ (4 files): ")
    asked = []
    for relation in "callers", "callees", "references", "implementations":
        monkeypatch.setattr(Graph, relation, lambda graph, symbol: asked.append(symbol) or [])
    monkeypatch.setattr("daypack.indexer.index.WORK_SECONDS", -1)
    assert shop.explore("shop", show=show).startswith("incomplete: the search ran out of time")
    assert asked == []


def test_reading_a_property_counts_as_calling_it(make_project):
    project = make_project(
        {
            "cart.py": "class Cart:\n    @property\n    def size(self):\n        return 1\n",
            "page.py": "from cart import Cart\n\ndef summary(cart: Cart):\n    return cart.size\n",
        }
    )
    assert project.explore("Cart.size", show="callers").startswith("Cart.size (cart.py:3): 1 caller\npage.py:4")
    assert "cart.py:2-4 Cart.size" in project.explore("summary", show="callees")
    assert project.explore("summary -> Cart.size").startswith("flow: summary → Cart.size\n")


def test_callers_say_when_they_are_those_of_several_overloads(make_project):
    project = make_project({"A.java": "class A {\n  void f() {}\n  void f(int n) {}\n  void g() { f(1); }\n}\n"})
    assert project.explore("A.f", show="callers").startswith("A.f (A.java:2 and 1 more of that name): 1 caller")
    assert project.explore("A.java:3", show="callers").startswith("A.f (A.java:3): 1 caller")
