"""Whether a call's arguments fit: never a false alarm."""

import pytest
from support.inline import InlineProject

PYTHON = """
def f(a, b=1, *, c=2): ...
def loose(a, *rest, **more): ...
@wrapped
def hidden(a): ...
class K:
    def __init__(self, a): ...
    def m(self, a): ...
    @staticmethod
    def s(a): ...
    @classmethod
    def c(cls, a): ...
class Heir(K): ...
@dataclass
class Data(K): ...
class Outer(Library): ...
k: K
alias = k.m
"""
TYPESCRIPT = """
function f(a: Map<string, number>, b?: number, c = [1, 2]) {}
function over(a: string): void
function over(a: string, b: string, c: string): void
function over(...all: string[]) {}
function bound(this: Window, a: (x: 1, y: 2) => void) {}
const arrow = ({ a, b }: Options) => {}
const typed: Anything = (a) => {}
class K { constructor(private a: string) {} }
"""
GO = """
package p
type T struct{}
func (t T) m(a, b int) {}
func f(a int, rest ...string) {}
func two(int, func(a, b int)) {}
func main() { var t T
"""
RUST = """
struct T;
impl T { fn m(&mut self, a: HashMap<u8, u8>) {} fn new() -> T { T } }
#[rewrites]
fn hidden(a: u8) {}
fn main(t: T) {
"""
JAVA = """
@AllArgsConstructor class L { L() {} }
class K { K(int a) {} void m(Map<A, B> a) {} void m(int a, int b, int... c) {}
void main() {
"""
HEADS = {"py": (PYTHON, ""), "ts": (TYPESCRIPT, ""), "js": ("function f(a) {}\n", "")}
HEADS |= {"go": (GO, "}"), "rs": (RUST, "}"), "java": (JAVA, "}}")}
CASES = {
    ("py", True): "f(1) | f(b=1, a=2) | f(1, 2, c=3) | loose(1, 2, z=3) | K(1) | Heir(1) | k.m(1) | K.m(k, 1) | k.s(1)"
    " | K.s(1) | K.c(1) | k.c(1)",
    ("py", False): "f() | f(1, 2, 3) | f(1, z=1) | f(1, a=1) | loose() | K() | Heir() | k.m() | K.m(1) | k.s(1, 2)",
    ("py", None): "f(*xs) | f(**kw) | hidden() | Data(1, 2) | Outer(1) | alias(1) | f(x for x in y)",
    ("ts", True): "f(m) | f(m, /* a, b */ 1, g<A, B>(/,/)) | over('a') | bound(g) | arrow({ a, b }) | new K('a')",
    ("ts", False): "f() | f(1, 2, 3, 4) | over('a', 'b') | arrow() | new K()",
    ("ts", None): "f(...xs) | typed() | f`a`",
    ("js", None): "f() | f(1, 2)",
    ("go", True): "t.m(1, 2) | T.m(t, 1, 2) | f(1) | f(1, a, b) | two(1, g)",
    ("go", False): "t.m(1) | f() | two(1)",
    ("go", None): "t.m(pair()) | f(1, xs...)",
    ("rs", True): "t.m(a); | T.m(a); | T::m(t, a); | T::new(); | t.m(|a, b| 1);",
    ("rs", False): "t.m(); | T::new(1); | assert!(t.m());",
    ("rs", None): "hidden();",
    ("java", True): "m(x); | m(1, 2); | m(1, 2, 3, 4); | new K(1);",
    ("java", None): "new L(1);",
    ("java", False): "m(); | new K();",
}


@pytest.mark.parametrize(("extension", "verdict"), CASES)
def test_fits(extension, verdict):
    head, tail = HEADS[extension]
    calls = CASES[extension, verdict].split(" | ")
    graph = InlineProject(f"# file: a.{extension}\n{head}" + "\n".join([*calls, tail, ""])).graph
    edges = [edge for edge in graph.edges(f"a.{extension}") if edge.kind == "calls"]
    for line, call in enumerate(calls, head.count("\n") + 1):
        assert {graph.fits(edge) for edge in edges if edge.line == line} == {verdict}, call
