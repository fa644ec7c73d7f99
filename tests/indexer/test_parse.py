"""The definitions and rows that the parser finds, and what survives half-written or enormous code."""

import subprocess
import sys

import pytest
from daypack.indexer import languages
from daypack.indexer.facts import file_symbol
from daypack.indexer.languages.shared.rows import ROW_KINDS, CallSite, Imported, Local, PackedRows, ScopeRow
from daypack.indexer.parsing import parse
from support.inline import InlineProject


def symbols(path, text):
    return parse.extract(path, text, languages.language_of(path, text)).symbols


def describe(symbol):
    """Return `kind Qualified.name`, followed by `abstract` and `test` where they hold."""
    words = [symbol.kind, symbol.qualified]
    if symbol.abstract:
        words.append("abstract")
    if symbol.test:
        words.append("test")
    return " ".join(words)


def check_symbols(path, text, expected):
    assert [describe(symbol) for symbol in symbols(path, text)] == expected.split(", ")


@pytest.mark.parametrize(
    ("path", "text", "language"),
    [
        ("TOOL.PY", "", "python"),
        ("bin/tool", "#!/usr/bin/env -S python3.12 -u\n", "python"),
        ("bin/tool", "#!/usr/local/bin/node\n", "javascript"),
        ("app_de.ts", '<?xml version="1.0"?>\n<!DOCTYPE TS>', ""),
        ("feed.php", '<?xml version="1.0"?>\n<?php f();', "php"),
        ("a.go/notes", "package a", ""),
    ],
)
def test_language_of(path, text, language):
    assert languages.language_of(path, text) == language


def test_python():
    text = (
        "X = 1\nclass A:\n  y: int\n  def __init__(s):\n    z = 1\n    def größe(): ...\n  @overload\n  def f(s): ...\n"
    )
    expected = "constant X, class A, field A.y, constructor A.__init__, function A.__init__.größe, method A.f abstract"
    check_symbols("a.py", text, expected)


def test_typescript():
    text = """
        export const f = () => { const local = 1 }
        class A { x = 1; h = () => {}; constructor() {} }
        interface I { m(): void }
        const o = { a() {}, b: function b() {}, c: 2 }
        for (let i = 0; ; ) { const inner = 1 }
        describe('x y', () => { it.each([1])('z', async () => {}) })
    """
    expected = (
        "function f, class A, field A.x, method A.h, constructor A.constructor, interface I, method I.m abstract, "
        "variable o, method o.a, method o.b, test x y test, test z test"
    )
    check_symbols("a.ts", text, expected)


def test_go():
    text = "package a\ntype T[K any] struct{ a, b int }\nconst C = 1\nfunc (t *T[K]) M() { var local int }\n"
    check_symbols("a.go", text, "struct T, field T.a, field T.b, constant C, method T.M")


def test_rust():
    text = "impl<T> Tr for a::S<T> { fn f() {} }\ncfg_unix! {\n pub fn g() {} }\n#[cfg(test)]\nmod t { fn h() {} }"
    check_symbols("a.rs", text, "impl S, method S.f, function g, module t test, function t.h test")


def test_java():
    text = "class A { int a; A() {} @Test void f() { int local; } enum E { P } }"
    check_symbols("A.java", text, "class A, field A.a, constructor A.A, method A.f test, enum A.E, constant A.E.P")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "x\n# é\n@d\ndef f(a,\n      b):  # c\n    # d\n    '''doc'''\n"),
        ("a.ts", "x\n/** é */\n@d\nexport class f\n  extends B {\n  // d\n}\n"),
        ("a.rs", "\n/// é\n#[d]\nfn f(a: A,\n     b: B) {\n    // d\n}\n"),
    ],
)
def test_a_symbol_has_the_lines_of_its_comment_decorator_name_signature_and_end(path, text):
    (found,) = symbols(path, text)
    assert (found.comment, found.start, found.line, found.head, found.end) == (2, 3, 4, 5, 7)


def test_rows_come_back_with_their_fields_named():
    text = "from a import b as c\ndef f(x) -> int:\n    y: T = c.g(x)\n    h()\n"
    binding = parse.extract("a.py", text, "python").binding
    (imported,) = PackedRows(Imported, binding)
    assert (imported.local, imported.module, imported.name, imported.line) == ("c", "a", "b", 1)
    (scope,) = PackedRows(ScopeRow, binding)
    assert (scope.kind, scope.named, scope.params, scope.type) == ("function", text.index("f(x)"), "(x)", "int")
    (local,) = PackedRows(Local, binding)
    assert (local.pattern, local.type, local.how, local.value) == ("y", "T", "value", "c.g(x)")
    calls = PackedRows(CallSite, binding)
    assert sorted(calls.select("name", "receiver", "line")) == [("g", "c", 3), ("h", "", 4)]
    (call,) = calls.where("line", {3})
    assert text[call.opens : call.opens + call.length] == "(x)"


@pytest.mark.parametrize("kind", ROW_KINDS)
def test_an_empty_file_has_no_rows(kind):
    rows = PackedRows(kind, parse.extract("a.ts", "", "typescript").binding)
    assert list(rows) == []
    assert rows.where(kind._fields[-1], {"", 0, None}) == []


# For each file: a text with `%s` where the damage goes, and what stands before its functions' names.
DAMAGE_TEMPLATES = {
    "a.py": ("class K:\n  def before(s):\n    pass\n  def hurt(s):\n    %s\n  def after(s):\n    pass\n", "K."),
    "a.go": ("package a\nfunc before() {\n}\nfunc hurt() {\n\t%s\n}\nfunc after() {\n}\n", ""),
    "a.ts": ("class K {\n  before() {\n  }\n  hurt() {\n    %s\n  }\n  after() {\n  }\n}\n", "K."),
    "a.rs": ("impl K {\n  fn before() {\n  }\n  fn hurt() {\n    %s\n  }\n  fn after() {\n  }\n}\n", "K."),
    "K.java": ("class K {\n  void before() {\n  }\n  void hurt() {\n    %s\n  }\n  void after() {\n  }\n}\n", "K."),
}


@pytest.mark.parametrize("path", DAMAGE_TEMPLATES)
@pytest.mark.parametrize(
    "damage",
    ["f(a,", "if (x) {", "x = [1, (", "x.", "x =", 'f("a', "f()\n<<<<<<< HEAD\n    g(\n=======\n    h(\n>>>>>>> b"],
)
def test_definitions_on_both_sides_of_damage_survive(path, damage):
    template, owner = DAMAGE_TEMPLATES[path]
    assert {owner + "before", owner + "after"} <= {symbol.qualified for symbol in symbols(path, template % damage)}


def test_both_sides_of_a_conflict_keep_their_definitions():
    text = "<<<<<<< HEAD\ndef ours(): ...\n=======\ndef theirs(): ...\n>>>>>>> b\ndef after(): ...\n"
    check_symbols("a.py", text, "function ours, function theirs, function after")


DEPTH = 1500
ASSIGNMENTS = "".join(f"x{n + 1} = x{n}\n" for n in range(DEPTH))
SUBCLASSES = "".join(f"class A{n + 1}(A{n}): ...\n" for n in range(DEPTH))
DEEP_FILES = {
    "brackets.py": "def f(): ...\nx = " + "(" * DEPTH + "f()" + ")" * DEPTH + "\nx.g()",
    "chain.ts": "class A { f(): A {} }\nnew A()" + ".f()" * DEPTH,
    "assignments.py": f"class A:\n  def f(s): ...\nx0 = A()\n{ASSIGNMENTS}x{DEPTH}.f()",
    "bases.py": f"class A0:\n  def f(s): ...\n{SUBCLASSES}A{DEPTH}.f()",
    "nested.js": "function f() {}\n" + "g(() => {" * DEPTH + "f()" + "})" * DEPTH,
    "growing.ts": "class A<T> { next: A<A<T>>; f() {} }\ntype B<T> = B<[T]>\nlet a: A<B<1>>\na.next.next.f()",
}


@pytest.mark.parametrize("path", DEEP_FILES)
def test_depth_and_length_overflow_nothing(path):
    edges = InlineProject(f"# file: {path}\n{DEEP_FILES[path]}\n").graph.callees(file_symbol(path))
    assert [edge.certain for edge in edges if edge.target.name == "f"] == [True]


def test_a_question_loads_only_the_files_that_it_needs():
    others = "".join(f"# file: other{n}.py\ndef g(): ...\n" for n in range(20))
    project = InlineProject(f"# file: a.py\ndef f(): ...\n# file: b.py\nfrom a import f\nf()\n{others}")
    assert len(project.graph.callers(project.symbol("f"))) == 1
    assert project.snapshot.loaded == {"a.py", "b.py"}


def test_importing_the_graph_loads_no_parser():
    code = "import sys, daypack.indexer.graph.graph; sys.exit('tree_sitter' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_a_header_that_is_cut_short_costs_only_its_own_definition():
    text = "class K {\n  void before()\n    throws E {\n   f();\n  }\n  void\n   g();\n  }\n  void after() {\n  }\n}\n"
    check_symbols("K.java", text, "class K, method K.before, method K.after")
