"""GraphQL: types and their fields, and the operations that select them, in files of their own or in a script."""

import re
from collections.abc import Iterable, Iterator

from ..facts import Symbol
from .graphql_reader import Document
from .shared.base import Heading
from .shared.project import Project, remembered
from .shared.schema import Lines, Reference, Schema, definitions_named, nearest, references_to

_EMBEDDED = re.compile(r"(?:\b(?:gql|graphql)\(?\s*+|GraphQL \*/ *+|(?=`\s*+#graphql))`(?P<document>[^`]*+)`")
# Code generators name a constant, a hook and some types after each operation and fragment.
_SENDING = ("{}Document", "use{}Query", "use{}LazyQuery", "use{}SuspenseQuery", "use{}Mutation", "use{}Subscription")
_DESCRIBING = ("{}Query", "{}Mutation", "{}QueryVariables", "{}MutationVariables", "{}Fragment", "{}FragmentDoc")
_GENERATED_NAME = re.compile(r"\b(?:use)?[A-Z]\w*(?:Document|Query|Mutation|Subscription|Variables|Fragment|Doc)\b")
_IMPORT = re.compile(r"^import [^{}\n]*+\{[^{}]*+\}", re.MULTILINE)
_GENERATED_PATH = re.compile("generated|gql|graphql")


class GraphQL(Schema):
    family = "graphql"

    def headings(self, text: str) -> list[Heading]:
        lines = Lines(text)
        return [
            Heading(entry.name, entry.kind, lines.at(entry.start), lines.at(entry.end), qualified)
            for definition in Document(text).definitions
            if definition.name
            for entry, qualified in (
                (definition, definition.name),
                *((member, f"{definition.name}.{member.name}") for member in definition.members),
            )
        ]

    def references(self, project: Project, path: str) -> Iterator[Reference]:
        text = project.snapshot.text(path)
        is_document = project.snapshot.language(path) == "graphql"
        lines = Lines(text)
        if not is_document:
            yield from _uses_of_generated_names(project, path, text, lines)
        for start, end in [(0, len(text))] if is_document else [found.span(1) for found in _EMBEDDED.finditer(text)]:
            for use in Document(text[start:end]).uses:
                if use.within:
                    targets = _fields(project, path, _type_at(project, path, use.within), use.name)
                else:
                    kinds = ("function",) if use.is_fragment else ("struct", "interface", "enum", "type")
                    targets = nearest(path, [symbol for symbol in _named(project, use.name) if symbol.kind in kinds])
                yield from references_to(lines.at(start + use.offset), targets)

    def words_for(self, symbol: Symbol) -> Iterable[str]:
        return [symbol.name, *(_generated_names(symbol) if symbol.kind == "function" else ())]


def _generated_names(operation: Symbol) -> dict[str, str]:
    """Return the names that generators derive from an operation or fragment, each with the kind of edge of its uses."""
    name = operation.name[:1].upper() + operation.name[1:]
    return {form.format(name): "calls" if form in _SENDING else "uses" for form in (*_SENDING, *_DESCRIBING)}


@remembered
def _operations_by_generated_name(project: Project) -> dict[str, list[Symbol]]:
    found: dict[str, list[Symbol]] = {}
    for path in project.snapshot.defining(GraphQL().namespace("")):
        for symbol in project.snapshot.facts(path).symbols:
            for name in _generated_names(symbol) if symbol.kind == "function" else ():
                found.setdefault(name, []).append(symbol)
    return found


def _uses_of_generated_names(project: Project, path: str, text: str, lines: Lines) -> Iterator[Reference]:
    """Yield a reference to an operation for each use of a name such as `useCartQuery`, unless people wrote that."""
    operations = _operations_by_generated_name(project)
    uses = [found for found in _GENERATED_NAME.finditer(text) if found[0] in operations]
    imports = list(_IMPORT.finditer(text)) if uses else []
    for found in uses:
        defining = project.snapshot.defining(found[0])
        line_start = text[text.rfind("\n", 0, found.start()) + 1 : found.start()].lstrip()
        if path in defining or not all(map(_GENERATED_PATH.search, defining)) or line_start.startswith(("//", "*")):
            continue
        targets = nearest(path, operations[found[0]])
        is_import = any(statement.start() < found.start() < statement.end() for statement in imports)
        kind = "uses" if is_import else _generated_names(targets[0])[found[0]]
        yield from references_to(lines.at(found.start()), targets, kind=kind)


@remembered
def _named(project: Project, name: str) -> list[Symbol]:
    return definitions_named(project, "graphql", name)


def _fields(project: Project, path: str, type_name: str, name: str) -> list[Symbol]:
    return nearest(path, [symbol for symbol in _named(project, name) if symbol.qualified == f"{type_name}.{name}"])


def _type_at(project: Project, path: str, selection: tuple[str, ...]) -> str:
    """Return the type that a chain of fields leads to from the type that it starts with, or ""."""
    type_name, *names = selection
    for name in names:
        fields = _fields(project, path, type_name, name)
        type_name = _types_of_fields(project, fields[0].path).get(fields[0].qualified, "") if fields else ""
    return type_name


@remembered
def _types_of_fields(project: Project, path: str) -> dict[str, str]:
    definitions = Document(project.snapshot.text(path)).definitions
    return {f"{owner.name}.{member.name}": member.type for owner in definitions for member in owner.members}
