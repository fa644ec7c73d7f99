"""Terms are expressions in a notation that is the same for every language, so a framework needs no grammar.

Invariant: a term holds only plain values, and its offsets count bytes of UTF-8.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

Kind = Literal[
    "text",  # a string or symbol; `text` is its content
    "join",  # a template or a sum of strings; `parts` are its pieces
    "choice",  # one of its `parts`, as in `a ?? b`
    "name",  # `text` is a name as written, perhaps with its owners: `this.api.base`
    "call",  # `text` is the called name, `start` is that name's offset, and `parts` are the receiver and the arguments
    "function",  # an anonymous function
    "list",  # a list, map or object; `parts` are its items
    "pair",  # a labelled item or argument; `text` is the label, and `parts` are the value and the label
    "member",  # the member called `text` of the one term in `parts`
    "place",  # the definition whose name stands at `start`, or with -1 the whole file
    "module",  # the module or file that `text` names
    "global",  # the one router of the framework that `text` names
    "other",  # anything that cannot be read
]
HOLE = "\0"  # stands in a string for a part that cannot be read
_COMPLETES_A_PATH = re.compile(r"(?i)(ur[li]|endpoint|apipath|routepath|basepath)(_?for)?$|^api$")
_LAST_NAME = re.compile(r"([\w$]+[?!]?)(?:::class(?:\.java)?|\.class|\.name|\.value|\.rawValue)?$")


class Term(NamedTuple):
    """This is an expression. `Kind` says what the fields mean."""

    kind: Kind
    text: str = ""
    start: int = -1
    parts: tuple[Term, ...] = ()

    @property
    def receiver(self) -> Term:
        """The expression before a call's name."""
        return self.parts[0] if self.kind == "call" and self.parts else NOTHING

    @property
    def items(self) -> tuple[Term, ...]:
        """A call's arguments or a list's items, with and without labels."""
        if self.kind == "call":
            return self.parts[1:]
        return self.parts if self.kind == "list" else ()

    @property
    def positional(self) -> list[Term]:
        """The items that have no label."""
        return [item for item in self.items if item.kind != "pair"]

    @property
    def last_name(self) -> str:
        """The last identifier of a name or call: `Save` for `Events::Save::class`. It is "" for other terms."""
        found = _LAST_NAME.search(self.text) if self.kind in ("name", "call", "member") else None
        return found[1] if found else ""

    @property
    def literal(self) -> str:
        """The content of a plain string, or "" for any other term."""
        return self.text if self.kind == "text" else ""

    def at(self, position: int) -> Term:
        """Return an item without a label by its position, which may count from the end."""
        items = self.positional
        return items[position] if -len(items) <= position < len(items) else NOTHING

    def option(self, *labels: str) -> Term | None:
        """Return the value with one of these labels, among the items or in a map that is one of them."""
        nested = [inner for item in self.items if item.kind == "list" for inner in item.parts]
        for item in (*self.items, *nested):
            if item.kind == "pair" and item.text in labels:
                return item.parts[0]
        return None

    def option_text(self, *labels: str) -> str:
        """Return the plain string with one of these labels, or ""."""
        return (self.option(*labels) or NOTHING).literal

    def each(self) -> Sequence[Term]:
        """Return the items of a list, or any other term alone."""
        return self.parts if self.kind == "list" else (self,)

    def walk(self) -> Iterator[Term]:
        """Yield this term and all those inside it."""
        stack: list[Term] = [self]
        while stack:
            term = stack.pop()
            yield term
            stack += reversed(term.parts)


NOTHING = Term("other")
THIS_FILE = Term("place")


def text(content: str) -> Term:
    """Return the term of a string that is written nowhere."""
    return Term("text", content)


def member(owner: Term, name: str) -> Term:
    """Return the term of a member of a class or object."""
    return Term("member", name, owner.start, (owner,))


def path_join(pieces: Iterable[Term]) -> Term:
    """Return the term of a path that consists of these pieces, with a slash before each that is not empty."""
    kept = [piece for piece in pieces if piece.kind != "text" or piece.text]
    return Term("join", parts=tuple(part for piece in kept for part in (text("/"), piece)))


def written(term: Term) -> str:
    """Return the string that a term spells by itself, with a `HOLE` for every other part."""
    if term.kind == "join":
        return "".join(written(part) for part in term.parts)
    return term.text if term.kind == "text" else HOLE


def completed_path(term: Term) -> Term | None:
    """Return the path in a call that puts a base before it, such as `endpointFor("api/users")`."""
    if term.kind != "call" or not _COMPLETES_A_PATH.search(term.text):
        return None
    spelt = written(term.at(0))
    return term.at(0) if "/" in spelt and "//" not in spelt else None


def last_piece(url: Term) -> int:
    """Return the offset of the last piece of a URL that is spelt out, which tells one written URL from all others."""
    pieces = [part.start for part in url.walk() if part.literal and part.start >= 0]
    return pieces[-1] if pieces else -1
