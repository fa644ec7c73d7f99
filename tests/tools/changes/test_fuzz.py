"""No diff, however damaged, crashes the parser or `detect_changes`."""

import contextlib
import difflib
import re

import pytest
from daypack.indexer.errors import DaypackError
from daypack.tools.changes.patch import parse
from daypack.tools.packing.tokens import count_tokens
from hypothesis import given
from hypothesis import strategies as st
from support.diffs import check_sides_differ_by_the_hunks
from support.projects import Project, fresh_session

# Each file, and the replacement that is made in it.
EDITS = {
    "price.py": (
        "class Price:\n    def net(self): ...\n\n\ndef total(items):\n    return sum(items)\n",
        "s):",
        "s, tax):",
    ),
    "cart.py": ("from price import Price, total\n\nclass Sale(Price):\n    def net(self): total([])", "Sale", "Deal"),
    "test_price.py": ("import price\r\n\r\ndef test_total():\r\n    price.total([1])\r\n", "[1]", "[2]"),
    "a/web.ts": (
        "export const pay = (a) => a\nexport function get() {\n  return pay(1)\n}\n",
        "const pay",
        "const buy",
    ),
    "store.go": (
        "package s\ntype S interface {\n\tGet()\n}\ntype D struct{}\nfunc (D) Get() {}\n",
        "\tGet()",
        "\tPut()",
    ),
    "lib.rs": ("pub struct A;\nimpl A {\n    pub fn f(&self) {}\n}\nfn g(a: A) { a.f() }\n", "&self", "&self, n: u8"),
    "A.java": ("class A {\n  void f(int a) {}\n  void g() { f(1); }\n}\n", "int a", "int a, int b"),
    "dé à.md": ("# Use\n\nCall `total`.\n", "Call", "Ask"),
    "package.json": ('{\n"version": "1.0.0"\n}\n', "1.0.0", "1.0.1"),
}
BEFORE = {name: text.encode() for name, (text, _, _) in EDITS.items()}
BEFORE |= {"old.py": b"def moved(): ...\n", "gone.py": b"import old\n", "logo.png": b"\0\1"}
AFTER = {name: text.replace(old, new).encode() for name, (text, old, new) in EDITS.items()}
AFTER |= {"old.py": None, "new.py": BEFORE["old.py"], "gone.py": None, "logo.png": b"\0\2", "b/c.py": b"X = 1\n"}
SYNTAX = [
    "../",
    "/",
    "/dev/null",
    '"',
    "\\377",
    "\\0",
    "\0",
    "\r",
    "\t",
    "\f",
    "\ud83d",
    "\ufeff",
    "\x1b[m",
    "0",
    "999999999",
]
SYNTAX += ["\ncopy from price.py\ncopy to b.py\n", "\n@@ -0,0 +0,0 @@\n", "'''", "/*", "x" * 300]


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    """A project before a change and one after it, and the change as several programs write it, file by file."""
    before, after = (Project(tmp_path_factory.mktemp("shop")).write(BEFORE) for _ in range(2))
    after.git("init", "-q")
    after.commit()
    after.write(AFTER).commit()
    styles = ["--binary", "--format=email"], ["-U0", "--no-prefix", "--no-renames"], ["-R"]
    diffs = [part for style in styles for part in re.split("(?m)^(?=diff )", after.git("show", *style) + "\n")]
    for name in EDITS:
        sides = (files[name].decode().splitlines() for files in (BEFORE, AFTER))
        diffs.append("\n".join(difflib.unified_diff(*sides, name, name, "2020-01-01", lineterm="")) + "\n")
    with fresh_session(before.root) as before.session, fresh_session(after.root) as after.session:
        yield (before, after), diffs


def damaged(draw, diffs):
    """Most damage is refused, so half of the time it keeps to the added or removed lines, where it gets further."""
    text = "".join(draw(st.lists(st.sampled_from(diffs), min_size=1, max_size=5)))
    words = sorted({*re.findall(r"\w+|\W", text), *SYNTAX})
    pieces = st.sampled_from(words) | st.sampled_from(text.splitlines(keepends=True)) | st.text(max_size=5)
    sign = draw(st.sampled_from([".", ".", r"\+(?!\+\+ )", "-(?!-- )"]))
    for pick, at, cut, piece in draw(st.lists(st.tuples(*[st.integers(0, 60)] * 3, pieces), max_size=5)):
        if lines := list(re.finditer(f"(?m)^{sign}(.*)", text)):
            start, end = lines[pick % len(lines)].span(sign != ".")
            at = start + at % (end - start + 1)
            stop, piece = (at + cut, piece) if sign == "." else (min(at + cut, end), piece.replace("\n", ""))
            text = text[:at] + piece + text[stop:]
    return text


@given(st.data(), st.booleans(), st.integers(100, 600), st.sampled_from(["", "", "price.py", "a"]))
def test_fuzz_any_diff_gives_a_pack_within_the_budget_or_a_clear_error(shops, data, applied, budget, path):
    projects, diffs = shops
    diff = damaged(data.draw, diffs)
    with contextlib.suppress(DaypackError):
        for patch in parse(diff):
            for files in (BEFORE, AFTER):
                check_sides_differ_by_the_hunks(patch, files["price.py"].decode())
    try:
        reply = projects[applied].session.call("detect_changes", diff=diff, budget=budget, path=path)
    except DaypackError as error:
        assert re.fullmatch(r"(The diff does not parse|This is the combined diff).*", str(error))
    else:
        assert 0 < count_tokens(reply.text) == reply.tokens <= budget and reply.text.encode()
        assert all(0 < span.start <= span.end for span in reply.spans)
