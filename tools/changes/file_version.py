"""Divide one revision of a file into the lines that each of its definitions owns.

Invariant: a function owns all that is inside it, a type owns what is not in one of its members, and the top level owns
the rest.
"""

from functools import cached_property

from tree_sitter import Node

from ...indexer import languages
from ...indexer.facts import CALLABLE_KINDS, NO_FACTS, Snapshot, Symbol, file_symbol
from ...indexer.parsing import syntax
from ..packing.quote import lines_of


class FileVersion:
    """One revision of a file. If the file does not exist in that revision, its path is "" and it has no lines."""

    def __init__(self, snapshot: Snapshot, path: str, *, as_text: bool) -> None:
        self._snapshot = snapshot
        self.path = path
        self.lines = lines_of(snapshot, path)
        facts = NO_FACTS if as_text else snapshot.facts(path)
        self.language = facts.language if languages.is_code(facts.language) else ""
        self.top_level = file_symbol(path)._replace(end=len(self.lines))
        self.symbols = facts.symbols if self.language else []
        self.line_numbers = self._divide_lines(self.symbols)
        self.definitions = [symbol for symbol in self.line_numbers if symbol is not self.top_level]

    def own_lines(self, symbol: Symbol) -> list[str]:
        """Returns the text of the lines that a definition, or the top level, owns."""
        return [self.lines[number - 1] for number in self.line_numbers[symbol]]

    def unparsed_text(self, symbol: Symbol) -> bytes:
        """Returns what the parser was not given of a definition's own lines, such as markup, without white space."""
        parsed_lines = self._parsed_lines
        written = ((number, self.lines[number - 1].encode(errors="replace")) for number in self.line_numbers[symbol])
        return b"".join(b"".join(line.split()) for number, line in written if line != parsed_lines[number - 1])

    @property
    def syntax_root(self) -> Node:
        return self._parsed.root

    @cached_property
    def _parsed(self) -> syntax.Parsed:
        return syntax.parse(self._snapshot.text(self.path), languages.rules(self.language))

    @cached_property
    def _parsed_lines(self) -> list[bytes]:
        return self._parsed.source.split(b"\n")

    def _divide_lines(self, symbols: list[Symbol]) -> dict[Symbol, list[int]]:
        """Returns the sorted numbers of the lines that each owner has, starting with the top level."""
        owners = {self.top_level.number: self.top_level}
        owned = {self.top_level.number: set(range(1, len(self.lines) + 1))}
        for symbol in symbols:
            parent = owners.get(symbol.parent)
            if parent is None or not _is_compared_on_its_own(symbol, parent):
                continue
            lines = set(range(symbol.comment, min(symbol.end, len(self.lines)) + 1))
            owners[symbol.number] = symbol
            owned[symbol.number] = lines
            if parent is self.top_level:
                owned[parent.number] -= lines
            else:  # a parent keeps the line with its name, even if a member shares it
                owned[parent.number] -= lines - {parent.line}
        return {owners[number]: sorted(lines) for number, lines in owned.items()}


def _is_compared_on_its_own(symbol: Symbol, parent: Symbol) -> bool:
    if parent.kind == "test":
        return symbol.kind == "test"
    return parent.kind not in CALLABLE_KINDS
