"""GraphQL: types and their fields, and the operations that select them, in files of their own or in a script."""

import re
from collections.abc import Iterator

from ..facts import Symbol
from .graphql_reader import Document
from .shared.base import Heading
from .shared.project import Project, remembered
from .shared.schema import Lines, Reference, Schema, definitions_named, nearest, references_to

_EMBEDDED = re.compile(r"(?:\b(?:gql|graphql)\(?\s*+|GraphQL \*/ *+|(?=`\s*+#graphql))`(?P<document>[^`]*+)`")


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
        for start, end in [(0, len(text))] if is_document else [found.span(1) for found in _EMBEDDED.finditer(text)]:
            for use in Document(text[start:end]).uses:
                if use.within:
                    targets = _fields(project, path, _type_at(project, path, use.within), use.name)
                else:
                    kinds = ("function",) if use.is_fragment else ("struct", "interface", "enum", "type")
                    targets = nearest(path, [symbol for symbol in _named(project, use.name) if symbol.kind in kinds])
                yield from references_to(lines.at(start + use.offset), targets)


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
