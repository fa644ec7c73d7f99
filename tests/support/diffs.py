"""A check on applying patches that holds for any diff, however damaged."""

from collections import Counter

from daypack.tools.changes.apply import before_and_after


def check_sides_differ_by_the_hunks(patch, text):
    """If the patch fits the text, the two sides must differ by exactly the lines that its hunks remove and add."""
    texts = before_and_after([patch], text)
    if texts is not None:
        removed = [line for hunk in patch.hunks for line in hunk.old_lines]
        added = [line for hunk in patch.hunks for line in hunk.new_lines]
        assert _counted(_lines(texts.before) + added) == _counted(_lines(texts.after) + removed)


def _lines(text):
    return text.split("\n")[:-1]


def _counted(lines):
    return Counter(line.rstrip() for line in lines)
