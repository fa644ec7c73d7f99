"""The diff parser: real diffs give back both sides, and any other text is refused or read without a crash."""

import contextlib
import difflib

import pytest
from daypack.indexer.errors import DaypackError
from daypack.tools.changes.apply import before_and_after
from daypack.tools.changes.patch import MAX_DIFF, parse
from hypothesis import given
from hypothesis import strategies as st
from support.diffs import check_sides_differ_by_the_hunks

DIFF = "--- a/x.py\n+++ b/x.py\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n \n"
OLD, NEW = "one\ntwo\n\n", "one\n2\n\n"
LINES = st.lists(st.sampled_from(["a", "b", "", "-- a/y", "++ b/y", "@@ -1 +1 @@", "\\", "é\f"]), max_size=20)
PIECES = [*DIFF.split("\n"), "diff --git a/x b/x", 'diff --git "a/\\303" "b/\\9', "rename from ", "rename to y"]
PIECES += ["new file mode 1", "--- /dev/null", "@@ -0,0 +1 @@", "@@ -9,0 +0 @@", "@@", "\\ No newline", "-", "+"]


def text_of(lines):
    return "".join(line + "\n" for line in lines)


@given(LINES, LINES, st.integers(0, 3))
def test_either_side_gives_the_other(old, new, context):
    patches = parse(text_of(difflib.unified_diff(old, new, "a/x", "b/x", n=context, lineterm="")))
    before, after = text_of(old), text_of(new)
    for patch in patches:
        check_sides_differ_by_the_hunks(patch, before)
        check_sides_differ_by_the_hunks(patch, after)
    # Context lines cannot always tell whether a diff is applied, but one of its two sides is always recognised.
    assert (
        old == new
        or before_and_after(patches, before) == (before, after, False)
        or before_and_after(patches, after) == (before, after, True)
    )


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=12), max_size=25), LINES)
def test_any_text_is_read_or_refused(pieces, lines):
    with contextlib.suppress(DaypackError):
        for patch in parse("\n".join(pieces)):
            check_sides_differ_by_the_hunks(patch, text_of(lines))


@pytest.mark.parametrize(
    "diff",
    [
        DIFF,
        "\ufeff" + DIFF.replace("\n", "\r\n"),
        DIFF.strip(),
        DIFF.replace("x.py", "x.py  "),
        DIFF.replace("\n \n", "\n\n") + "-- \n2.39.5\n",
        f"Subject: fix\n\n---\n x.py | 2 +-\n\n{DIFF}",
        f"```diff\n{DIFF}```\n",
        DIFF.replace("-1,3 +1,3", "-41,3 +41,3"),
        DIFF.replace("@@ -", "\x1b[36m@@ -").replace("+2", "\x1b[32m+2\x1b[m"),
    ],
)
def test_a_diff_as_people_pass_it_on(diff):
    assert [(patch.old, patch.new) for patch in parse(diff)] == [("a/x.py", "b/x.py")]
    assert before_and_after(parse(diff), OLD) == (OLD, NEW, False)
    assert before_and_after(parse(diff), NEW) == (OLD, NEW, True)
    assert before_and_after(parse(diff), "other\n") is None


def test_a_hunk_is_sought_as_far_off_as_the_one_before():
    patches = parse("--- a/x\n+++ b/x\n@@ -1 +1 @@\n-a\n+A\n@@ -3 +3 @@\n-b\n+B\n")
    assert before_and_after(patches, text_of("xxxabbb")) == (text_of("xxxabbb"), text_of("xxxAbBb"), False)
    assert before_and_after(patches, text_of("xxxabbb"), in_time=lambda: False) is None


def test_a_series_of_patches_to_one_file():
    patches = parse(DIFF + DIFF.replace("+2", "+II").replace("-two", "-2"))
    assert before_and_after(patches, "one\nII\n\n") == (OLD, "one\nII\n\n", True)


@pytest.mark.parametrize(
    ("diff", "error"),
    [
        (DIFF.replace("+2\n", "+2\n+3\n"), "hunk at line 3 does not have the number"),
        (DIFF.partition("+2")[0], "hunk at line 3 does not have the number"),
        (DIFF.replace("-1,3 +1,3", "..."), "hunk at line 3 has no line numbers"),
        ("diff --cc x\n", "combined diff"),
        (None, "over 20,000,000 characters"),
    ],
)
def test_refusals(diff, error):
    with pytest.raises(DaypackError, match=error):
        parse(diff or " " * (MAX_DIFF + 1))
