"""Give the references to schemas and infrastructure as edges: Prisma, GraphQL, Terraform, Make, Docker and Rails.

Invariant: a format's rules are loaded only for a project that has files of it, and both directions of an edge come
from one reading of the file in which it starts.
"""

from collections.abc import Iterator
from functools import cached_property

from .. import languages
from ..facts import Symbol, file_symbol
from ..languages.shared.project import Project, name_of
from ..languages.shared.schema import Schema
from .binding.edges import Edge
from .binding.spelled import Meaning

_SCRIPTS = ("javascript", "typescript", "tsx", "vue", "svelte", "astro")
_COMMANDS = ("", "bash", "dockerfile", "groovy", "json", "make", "markdown", "mdx", "powershell", "toml", "yaml")
_RAILS = "rails"
_RAILS_VIEWS = (".erb", ".haml", ".slim", ".jbuilder")
# The languages in which a format's definitions can be named. "" is plain text, such as a template.
_NAMED_IN = {
    "dockerfile": _COMMANDS,
    "graphql": ("graphql", *_SCRIPTS),
    "make": _COMMANDS,
    "prisma": ("prisma", *_SCRIPTS),
    _RAILS: ("ruby", ""),
    "terraform": ("terraform",),
}


class Schemas:
    """These are the edges that lead to the definitions of one snapshot's schemas."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._snapshot = project.snapshot
        self._edges: dict[tuple[str, str], list[Edge]] = {}

    @cached_property
    def _formats(self) -> dict[str, Schema]:
        """The rules of the formats that the project has."""
        present = {name: languages.rules(name) for name in _NAMED_IN if self._snapshot.defining(f"{name}:")}
        found = {name: rules for name, rules in present.items() if isinstance(rules, Schema)}
        if any(path.endswith("schema.rb") for path in self._snapshot.mentioning("create_table")):
            from ..languages.rails_schema import RailsSchema

            found[_RAILS] = RailsSchema()
        return found

    def into(self, symbol: Symbol) -> Iterator[Edge]:
        """Yield the edges that lead to a definition of a schema, or to any definition in a schema's file."""
        name = _RAILS if name_of(symbol.path) == "schema.rb" else self._snapshot.language(symbol.path)
        if name not in _NAMED_IN or name not in self._formats:
            return
        targets = set(self._snapshot.facts(symbol.path).symbols if symbol.kind == "file" else [symbol])
        words = {word for target in targets for word in self._formats[name].words_for(target)}
        for path in sorted({path for word in words for path in self._snapshot.mentioning(word)}):
            if self._snapshot.check_deadline() and not (symbol.kind == "file" and path == symbol.path):
                yield from (edge for edge in self._edges_in(name, path) if edge.target in targets)

    def out_of(self, symbol: Symbol) -> Iterator[Edge]:
        """Yield the edges that are written inside a definition or a file."""
        for name in self._formats:
            for edge in self._edges_in(name, symbol.path):
                if symbol.kind == "file" or symbol.start <= edge.line <= symbol.end:
                    yield edge

    def has_file(self, path: str) -> bool:
        """Tell whether a file is itself a schema, and no code."""
        return languages.is_schema(self._snapshot.language(path))

    def meanings(self, path: str, name: str) -> dict[int, Meaning]:
        """Return, by line, the definitions of a name that a schema has there or that a file certainly refers to."""
        found: dict[int, Meaning] = {}
        for symbol in self._snapshot.facts(path).symbols if self.has_file(path) else ():
            if symbol.name == name:
                found[symbol.line] = Meaning(symbol.line, "defined", (symbol,))
        for edge in self.out_of(file_symbol(path)) if self._defines(name.rpartition(".")[2]) else ():
            if edge.certain and name in (edge.target.name, edge.target.qualified):
                earlier = found[edge.line].targets if edge.line in found else ()
                found[edge.line] = Meaning(edge.line, "bound", (*earlier, edge.target))
        return found

    def _defines(self, name: str) -> bool:
        return any(self.has_file(path) or name_of(path) == "schema.rb" for path in self._snapshot.defining(name))

    def _edges_in(self, name: str, path: str) -> list[Edge]:
        """Return the edges from one file to the definitions of one format."""
        language = self._snapshot.language(path)
        if language not in _NAMED_IN[name] or (name == _RAILS and not language and not path.endswith(_RAILS_VIEWS)):
            return []
        if (name, path) not in self._edges:
            owners = self._owners_by_line(path)
            self._edges[name, path] = [
                Edge(found.kind, owners.get(found.line) or file_symbol(path), found.line, found.target, found.certain)
                for found in self._formats[name].references(self._project, path)
            ]
        return self._edges[name, path]

    def _owners_by_line(self, path: str) -> dict[int, Symbol]:
        """Return the innermost definition around each line."""
        symbols = self._snapshot.facts(path).symbols
        return {line: symbol for symbol in symbols for line in range(symbol.start, symbol.end + 1)}
