"""Find the members that a change added to the lists of one file, each with its siblings.

Invariant: a member is a word that the file did not have before, and its siblings are words that it did have.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from .entries import Entry, entries_of, indent_of, inline_lists, key_of, keys_in, parts_of

FEWEST_SIBLINGS = 2
_MOST_SIBLINGS = 16  # the nearest stand for a longer list
_MOST_LINES_AWAY = 120
_MOST_ADDED_LINES = 150
_SHORTEST_MEMBER = 2  # characters


class Addition(NamedTuple):
    """A new member of a list."""

    path: str
    word: str
    siblings: list[str]  # the nearest first
    is_local: bool  # it is a variable in a block, so its siblings may just be the statements around it


def additions_to(path: str, old_text: str, lines: Sequence[str], added: Collection[int]) -> Iterator[Addition]:
    """Yields the new members on the lines whose numbers are in `added`."""
    old_keys = keys_in(old_text)
    seen: set[tuple[str, frozenset[str]]] = set()
    for number in sorted(added)[:_MOST_ADDED_LINES]:
        for word, siblings in _new_words_with_neighbours(lines, number - 1, old_keys):
            if _is_new_value_of_old_member(word, lines[number - 1], old_text):
                continue
            old_siblings = {key_of(sibling): sibling for sibling in siblings if key_of(sibling) in old_keys}
            if len(old_siblings) >= FEWEST_SIBLINGS and len(word) >= _SHORTEST_MEMBER:
                addition = Addition(
                    path, word, list(old_siblings.values())[:_MOST_SIBLINGS], _is_local(word, lines[number - 1])
                )
                for form in (addition, _without_shared_parts(addition)):
                    if (sought := (form.word, frozenset(form.siblings))) not in seen:
                        seen.add(sought)
                        yield form


def _is_new_value_of_old_member(word: str, line: str, old_text: str) -> bool:
    """Tells whether a word replaced the value of a member, as in `PAID = "settled"`. The list has not grown then."""
    member = re.match(rf"""\s*(?:case |const )?\w+\s*[=:(]\s*["'](?={re.escape(word)}["'])""", line)
    # An opening that many lines share, such as `id: "`, starts a record and names no member.
    return member is not None and old_text.count(f"\n{member[0]}") == 1


def _is_local(word: str, line: str) -> bool:
    name = re.escape(word)
    return re.match(rf"\s+((const|let|var|val)( mut)? {name}\b|{name} :=|\${name} =)", line) is not None


def _without_shared_parts(addition: Addition) -> Addition:
    """Drops what all members start or end with, since the list of `KIND_SMS` may elsewhere be that of `sms`."""
    names = [parts_of(name) for name in (addition.word, *addition.siblings)]
    for edge in (0, -1):
        while all(len(parts) > 1 and parts[edge] == names[0][edge] for parts in names):
            for parts in names:
                del parts[edge]
    word, *siblings = ("_".join(parts) for parts in names)
    return addition if key_of(word) == key_of(addition.word) else addition._replace(word=word, siblings=siblings)


def _new_words_with_neighbours(lines: Sequence[str], index: int, old_keys: set[str]) -> Iterator[tuple[str, list[str]]]:
    for words in inline_lists(lines[index]):
        yield from ((word, words) for word in words if key_of(word) not in old_keys)
    new_entries = [entry for entry in entries_of(lines[index]) if entry.key not in old_keys]
    for entry in new_entries[:2]:  # such as a type and a name, or a key and its value
        yield entry.word, _neighbours(lines, index, entry)


def _neighbours(lines: Sequence[str], index: int, entry: Entry) -> list[str]:
    """Returns the words that stand where `entry` does on the lines around its own, the nearest first."""
    alike = [other for other in _entries_around(lines, index, entry.indent) if other.shape == entry.shape]
    # In a list of records, the siblings of `id: "sms"` are the other ids, which stand in blocks of their own.
    if "w" in entry.shape:
        outer = _entries_around(lines, index, _outer_indent(lines, index))
        same_opening = [other for other in outer if (other.indent, other.opening) == (entry.indent, entry.opening)]
        if len(same_opening) >= FEWEST_SIBLINGS and len(same_opening) >= len(alike) / 2:
            return [other.word for other in same_opening]
    return [other.word for other in alike if other.indent == entry.indent]


def _outer_indent(lines: Sequence[str], index: int) -> int:
    """Returns the indentation of the line that opens the block in which a line stands."""
    indent = indent_of(lines[index])
    above = reversed(lines[max(0, index - _MOST_LINES_AWAY) : index])
    return next((indent_of(line) for line in above if line.strip() and indent_of(line) < indent), indent)


def _entries_around(lines: Sequence[str], index: int, least_indent: int) -> list[Entry]:
    """Returns the entries of a line's block that are indented as it is, the nearest first."""
    indent = indent_of(lines[index])
    above = range(index - 1, max(-1, index - _MOST_LINES_AWAY), -1)
    below = range(index + 1, min(len(lines), index + _MOST_LINES_AWAY))
    found: list[int] = []
    for direction in (above, below):
        for other in direction:
            if lines[other].strip() and indent_of(lines[other]) < least_indent:
                break
            if indent_of(lines[other]) == indent:
                found.append(other)
    found.sort(key=lambda other: abs(other - index))
    return [entry for other in found for entry in entries_of(lines[other])]
