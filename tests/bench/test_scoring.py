"""The pure parts of the benchmarks: what counts as named, shown and first."""

import pytest
from daypack.bench.parsing import definitions
from daypack.bench.paths import is_source, is_test, named_files, similar_paths
from daypack.bench.retrieval.scoring import Site, cut, edit_site, hit, ndcg, unseen
from daypack.bench.review import first_function
from daypack.bench.stats import interval, percentile, table
from daypack.tools.packing.tokens import count_tokens
from hypothesis import given
from hypothesis import strategies as st

PATHS = {"a.go", "lib/a.go", "lib/b.ts", "app/[id]/my page.tsx"}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("lib/b.ts:3-9 f\nlib/a.go:1 g\nlib/b.ts:20 h", ["lib/b.ts", "lib/a.go"]),
        ('**`lib/a.go`** {"file": "./a.go"}', ["lib/a.go", "a.go"]),
        ("See app/[id]/my page.tsx and a.go.", ["app/[id]/my page.tsx", "a.go"]),
        ("other/lib/a.go lib/b.tsx data.go", []),
    ],
)
def test_a_file_is_named_by_its_whole_path(text, named):
    assert named_files(text, PATHS) == named


def test_a_site_needs_its_file_and_half_of_its_long_lines():
    site = edit_site("a.go", "package a\n\tfirst := open()\n}\n\tsecond := read()\n\tthird := close()\n", 2, 5)
    assert site.lines == ["first := open()", "second := read()", "third := close()"]
    assert unseen("a.go\n2\tfirst := open()\n4\tsecond := read()", [site]) == []
    assert unseen("a.go\nfirst := open()\n}", [site]) == [site]
    assert unseen("lib/a.go\nfirst := open()\nsecond := read()", [site]) == [site]


def test_a_fact_needs_its_line():
    fact = Site("a.go", "", ["return nil"])
    assert unseen("a.go\nreturn err", [fact]) == [fact]


def test_ranks():
    files = ["x", "a", "y", "b"]
    assert (hit(files, {"a"}, 1), hit(files, {"a"}, 3), hit(files, {"b"}, 3)) == (0, 1, 0)
    assert ndcg(["b", "a"], {"a", "b"}) == 1
    assert ndcg(files, {"a", "b"}) == pytest.approx((0.6309 + 0.4307) / 1.6309, abs=1e-3)
    assert ndcg([*"0123456789", "a"], {"a"}) == 0


@given(st.lists(st.sampled_from(["return total", "x = f(1, 2)", "größe += 1"]), max_size=30), st.integers(1, 80))
def test_a_cut_keeps_every_line_that_fits(lines, budget):
    kept = cut("\n".join(lines), budget).splitlines()
    assert kept == lines[: len(kept)]
    assert count_tokens("\n".join(kept)) <= budget
    assert kept == lines or count_tokens("\n".join(lines[: len(kept) + 1])) > budget


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        ("src/a.test.ts", "test"),
        ("a_test.go", "test"),
        ("testing/python/collect.py", "test"),
        ("src/test/java/A.java", "test"),
        ("src/h1/dispatcher_tests.rs", "test"),
        ("src/_pytest/unittest.py", "source"),
        ("src/Contest.java", "source"),
        ("examples/a.py", None),
        ("tests/README.md", None),
    ],
)
def test_kinds_of_file(path, kind):
    assert (is_test(path), is_source(path)) == (kind == "test", kind == "source")


def test_similar_paths_put_the_name_before_the_folder():
    paths = {"src/cart.py", "src/tax.py", "lib/tax.py", "tests/test_cart.py"}
    assert similar_paths("src/cart.py", paths) == ["tests/test_cart.py", "src/tax.py", "lib/tax.py"]


def test_the_first_function_is_neither_the_path_nor_the_class():
    names = {"Reader", "peek", "close", "src"}
    assert first_function("src/Reader.java:3 Reader.peek\n close();", "src/Reader.java", names) == "peek"
    assert first_function("src/Reader.java changed", "src/Reader.java", names) is None


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", "class A:\n def f(self): pass"),
        ("a.ts", "interface A {}\nconst f = () => 1"),
        ("a.go", "package a; type A int\nfunc (a A) f() {}"),
        ("a.rs", "struct A;\nfn f() {}"),
        ("a.java", "class A {\n void f() {} }"),
    ],
)
def test_definitions(path, source):
    found = definitions(path, source.encode())
    assert [(d.name, d.start, d.is_function) for d in found] == [("A", 1, False), ("f", 2, True)]


def test_statistics():
    assert interval([1] * 8 + [0] * 2) == pytest.approx((0.490, 0.943), abs=1e-3)
    assert interval([0.25, 0.75] * 50) == pytest.approx((0.451, 0.549), abs=0.01)
    assert (percentile(range(1, 21), 50), percentile(range(1, 21), 95)) == (10, 19)
    assert table(["a"], [["x|\ny"]]) == "| a     |\n| ----- |\n| x\\| y |"
