"""Prisma schemas: models and enums with their fields, and the queries of the client that is generated from them."""

import re
from collections.abc import Iterable, Iterator

from ..facts import Symbol
from .shared.base import Heading
from .shared.project import Project, remembered
from .shared.schema import Lines, Reference, Schema, blanked, definitions_named, nearest, references_to

_PROSE_IN_SCHEMA = re.compile(r'//.*|"(?:\\.|[^"\\\n])*+"')
_BLOCK = re.compile(
    r"^[ \t]*+(?P<kind>model|enum|type|view) ++(?P<name>\w++) *+\{(?P<body>[^{}]*?)(?:\}|(?=^model )|\Z)", re.MULTILINE
)
_FIELD = re.compile(r"^[ \t]*+(?P<name>\w++)(?:[ \t]++(?P<type>\w++))?", re.MULTILINE)
_IN_ATTRIBUTE = re.compile(r"(?P<foreign>references: *+)?\[(?P<fields>[^][\n]++)\]|@default\((?P<member>\w++)\)")

_PROSE_IN_SCRIPT = re.compile(
    r"""//.*|/\*(?s:.*?)(?:\*/|\Z)|"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+'|`(?:\\.|[^`\\])*+`"""
)
_QUERY = re.compile(
    r"(?P<client>\b\w++|\))\s*+\.(?P<model>\w++)\s*+\.(?:(?P<distinctive>find(?:Unique|First|Many)\w*+|\w+Many\w*+)"
    r"|create|update|upsert|delete|count|aggregate|groupBy)\("
)
_CLIENT = re.compile(r"(?i).*prisma.*|db|tx|trx")
_IN_ARGUMENTS = re.compile(r"(?<=[{,])\s*+(?P<key>\w++)(?=\s*+[:,}])|[][(){}]")
_IMPORT = re.compile(r"""^import (?:type )?\{(?P<names>[^{}]*+)\} from ["'][^"'\n]*prisma""", re.MULTILINE)
_NAME = re.compile(r"\bPrisma\.(?P<generated>[A-Z]\w*+)|(?<![\w.])(?P<name>[A-Za-z]\w*+)(?:\.(?P<member>\w++))?")
_GENERATED_TYPE = re.compile(
    r"(\w+?)(?:Where|Select|Include|Omit|Create|Update|Unchecked|OrderBy|Find|Upsert|Delete|GetPayload|Scalar)\w*"
)
_LONGEST_QUERY = 20_000  # characters


class Prisma(Schema):
    family = "prisma"
    line_comments = ("//",)

    def headings(self, text: str) -> list[Heading]:
        code = _without(_PROSE_IN_SCHEMA, text)
        lines = Lines(code)
        found: list[Heading] = []
        for block in _BLOCK.finditer(code):
            kind = "enum" if block["kind"] == "enum" else "struct"
            found.append(Heading(block["name"], kind, lines.at(block.start()), lines.at(block.end() - 1)))
            for field in _FIELD.finditer(code, *block.span("body")):
                found.append(Heading(field["name"], "key", lines.at(field.start()), lines.at(field.start())))
        return found

    def references(self, project: Project, path: str) -> Iterable[Reference]:
        return _in_schema(project, path) if project.snapshot.language(path) == "prisma" else _in_script(project, path)

    def words_for(self, symbol: Symbol) -> Iterable[str]:
        """Add a model's name as a member of the client, and the namespace of the types that are generated for it."""
        return (
            [symbol.name]
            if symbol.kind == "key"
            else [symbol.name, symbol.name[:1].lower() + symbol.name[1:], "Prisma"]
        )


def _without(prose: re.Pattern[str], text: str) -> str:
    return prose.sub(lambda found: blanked(found[0]), text)


@remembered
def _models(project: Project, path: str, name: str) -> list[Symbol]:
    """Return the models or enums of a name that are nearest to a file."""
    return nearest(path, [symbol for symbol in definitions_named(project, "prisma", name) if symbol.kind != "key"])


def _fields(project: Project, models: list[Symbol], name: str) -> list[Symbol]:
    return [
        symbol
        for model in models
        for symbol in project.snapshot.facts(model.path).symbols
        if symbol.parent == model.number and symbol.name == name
    ]


@remembered
def _code_lines(project: Project, path: str) -> list[str]:
    return _without(_PROSE_IN_SCHEMA, project.snapshot.text(path)).split("\n")


def _types_on(project: Project, path: str, line: int) -> list[Symbol]:
    """Return the model or enum that the field on a line of a schema has as its type."""
    field = _FIELD.match(_code_lines(project, path)[line - 1])
    return _models(project, path, field["type"]) if field and field["type"] else []


def _in_schema(project: Project, path: str) -> Iterator[Reference]:
    """Yield the types of fields, and the fields and members that attributes name."""
    models = [symbol for symbol in project.snapshot.facts(path).symbols if symbol.kind == "struct"]
    for model in models:
        for line in range(model.start + 1, model.end + 1):
            types = _types_on(project, path, line)
            yield from references_to(line, types)
            for found in _IN_ATTRIBUTE.finditer(_code_lines(project, path)[line - 1]):
                owners = types if found["foreign"] or found["member"] else [model]
                for name in re.findall(r"\w+", found["fields"] or found["member"]):
                    yield from references_to(line, _fields(project, owners, name))


def _in_script(project: Project, path: str) -> Iterator[Reference]:
    """Yield the models and fields in queries such as `db.user.findMany(…)`, and the uses of generated types."""
    text = project.snapshot.text(path)
    code = _without(_PROSE_IN_SCRIPT, text)
    lines = Lines(code)
    for query in _QUERY.finditer(code):
        name = query["model"]
        models = _models(project, path, name[:1].upper() + name[1:]) or _models(project, path, name)
        certain = bool(query["distinctive"] or _CLIENT.fullmatch(query["client"]))
        yield from references_to(lines.at(query.start("model")), models, certain=certain)
        for offset, fields in _fields_in_arguments(project, models, code, query.end()) if models else ():
            yield from references_to(lines.at(offset), fields, certain=certain)
    imported = {name for found in _IMPORT.finditer(text) for name in re.findall(r"(\w+)\s*(?:,|$)", found["names"])}
    for found in _NAME.finditer(code) if imported else ():
        generated = _GENERATED_TYPE.fullmatch(found["generated"] or "")
        if generated or found["name"] in imported:
            models = _models(project, path, generated[1] if generated else found["name"])
            yield from references_to(lines.at(found.start()), models)
            yield from references_to(lines.at(found.start()), _fields(project, models, found["member"] or ""))


def _fields_in_arguments(
    project: Project, models: list[Symbol], code: str, start: int
) -> Iterator[tuple[int, list[Symbol]]]:
    """Yield the keys of a query that are fields. The object under a relation's key holds the fields of its model."""
    stack = [("(", models)]  # each open bracket, with the models whose fields are named in it
    inner = models  # the same for a bracket that opens next
    for token in _IN_ARGUMENTS.finditer(code, start, start + _LONGEST_QUERY):
        bracket, owners = stack[-1]
        if token["key"] and bracket == "{":
            fields = _fields(project, owners, token["key"])
            yield token.start("key"), fields
            inner = _types_on(project, fields[0].path, fields[0].line) if fields else owners
        elif token[0] in ("(", "[", "{"):
            is_call = token[0] == "(" and code[token.start() - 1].isalnum()
            inner = [] if is_call else inner
            stack.append((token[0], inner))
        elif not token["key"]:
            stack.pop()
            if not stack:
                return
            _, inner = stack[-1]
