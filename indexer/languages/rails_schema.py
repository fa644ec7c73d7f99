"""Rails's `schema.rb`: a table leads to its model, and a column to the code that names it. `ruby.scm` finds both."""

import re
from collections.abc import Iterable, Iterator

from ..facts import Symbol
from .shared.project import Project, remembered
from .shared.schema import Reference, Schema, nearest

_MODEL = re.compile(r"\s*class (?:\w+::)*(\w+) *< *[\w:]*(?:Record|Record::Base)\b")
_TABLE_NAME = re.compile(r"""self\.table_name *= *[:"'](\w+)""")
_MIGRATION_STEP = re.compile(r"""\s*(?:create|change|add|remove|rename|drop)_\w+[ (][:"'](\w+)["']?(?:, *(.*))?""")
_TABLE_IN_SQL = re.compile(r"\b(?:FROM|JOIN|INTO|UPDATE) +`?(\w+)")
# `stories.title` in SQL, or `story.title`.
_MEMBER = re.compile(r"(?<!\w)(?=(?P<owner>\w++)&?\.(?P<column>\w++))")
_QUERY = re.compile(
    r"\b(?P<model>[A-Z]\w*+)(?:\.\w++)*?\.(?:where|not|find_\w*by!?|create!?|new|order|pluck|exists\?|update_all)"
    r"\((?P<arguments>[^()]*+)"
)
_KEY_OR_SYMBOL = re.compile(r"(?<![\w:])(?:(\w++):(?!:)|:(\w++))")
_ABOUT_OWN_COLUMNS = re.compile(r"\s*(?:validates\w*|scope|enum|attribute|normalizes|serialize|encrypts)\b(?!.*[A-Z])")
_OWN_ATTRIBUTE = re.compile(r""""[^"#]*+"|'[^']*+'|(?:\bself\.|(?<![\w.@:$]))(?P<name>[a-z]\w*+)(?!:|\w)""")
_GENERATED_METHOD = re.compile(r"^(?:saved_change_to_)?(\w+?)(?:_changed|_was)?$")
_PLURALS = (
    ("person$", "people"),
    ("child$", "children"),
    ("man$", "men"),
    ("([^aeiou])y$", r"\1ies"),
    ("(s|x|z|ch|sh)$", r"\1es"),
    ("$", "s"),
)

_Table = dict[str, Symbol]  # its columns by their names, and the table itself under ""


class RailsSchema(Schema):
    def references(self, project: Project, path: str) -> Iterator[Reference]:
        schemas = [
            symbol for other in project.named("schema.rb") for symbol in project.snapshot.facts(other).symbols[:1]
        ]
        if not schemas or path.endswith("schema.rb"):
            return
        tables = _tables(project, nearest(path, schemas)[0].path)
        text = project.snapshot.text(path)
        own_tables = _tables_by_line(project, path, tables)
        shadowed = _shadowed_names(text)
        for number, line in enumerate(text.split("\n"), 1):
            if line.lstrip().startswith("#"):
                continue
            code = line.partition(" # ")[0]
            found = [*_named_tables(code, tables), *_own_names(code, own_tables.get(number, {}), shadowed)]
            yield from (Reference(number, symbol, certain) for symbol, certain in found if symbol)

    def words_for(self, symbol: Symbol) -> Iterable[str]:
        if "." in symbol.qualified:
            return [symbol.name, f"{symbol.name}_changed", f"{symbol.name}_was", f"saved_change_to_{symbol.name}"]
        return [symbol.name, "ApplicationRecord", "ActiveRecord"]


@remembered
def _tables(project: Project, schema: str) -> dict[str, _Table]:
    found: dict[str, _Table] = {}
    for symbol in project.snapshot.facts(schema).symbols:
        table, _, column = symbol.qualified.partition(".")
        if symbol.kind == "key":
            found.setdefault(table, {})[column] = symbol
    return found


def _table_for(name: str) -> str:
    """Return the table that Rails takes for a class or a variable: `read_ribbons` for `ReadRibbon`."""
    words = re.sub(r"(?<=[a-z\d])(?=[A-Z])", "_", name).lower()
    return next(re.sub(ending, plural, words, count=1) for ending, plural in _PLURALS if re.search(ending, words))


def _tables_by_line(project: Project, path: str, tables: dict[str, _Table]) -> dict[int, _Table]:
    """Return the table of the model that each line of a file stands in. A class inside a model has its own."""
    lines = project.snapshot.text(path).split("\n")
    found: dict[int, _Table] = {}
    for symbol in project.snapshot.facts(path).symbols:
        if symbol.kind == "class":
            model = _MODEL.match(lines[symbol.line - 1])
            given = _TABLE_NAME.search("\n".join(lines[symbol.line : symbol.end]))
            table = tables.get(given[1] if given else _table_for(model[1]) if model else "", {})
            found |= dict.fromkeys(range(symbol.line, symbol.end + 1), table)
    return found


def _shadowed_names(text: str) -> set[str]:
    """Return the names of a file's methods, parameters and variables, which a bare name may mean instead."""
    heads = re.findall(r"\bdef .*|\|[\w, ]+\||->\(.*?\)|(?<![\w.@])\w++ *+(?:\|\|)?=(?![=>~])", text)
    return set(re.findall(r"\w+", " ".join(heads)))


def _named_tables(code: str, tables: dict[str, _Table]) -> Iterator[tuple[Symbol | None, bool]]:
    """Yield the tables that a line names and the columns after them, each with whether that is certain."""
    for name in _TABLE_IN_SQL.findall(code):
        yield tables.get(name, {}).get(""), True
    if step := _MIGRATION_STEP.match(code):
        table = tables.get(step[1], {})
        columns = re.match(r"""\[[^\]]*|[:"']\w+""", step[2] or "")
        for name in ["", *re.findall(r"\w+", columns[0] if columns else "")]:
            yield table.get(name), True
    for member in _MEMBER.finditer(code):
        owner = member["owner"]
        is_in_sql = owner in tables and code.count('"', 0, member.start()) % 2 == 1 and "#{" not in code
        table = tables.get(owner) or tables.get(_table_for(owner.removeprefix("current_")), {})
        yield table.get(member["column"]) if owner.islower() else None, is_in_sql
    for query in _QUERY.finditer(code):
        for key, symbol in _KEY_OR_SYMBOL.findall(query["arguments"].partition("{")[0]):
            yield tables.get(_table_for(query["model"]), {}).get(key or symbol), True


def _own_names(code: str, table: _Table, shadowed: set[str]) -> Iterator[tuple[Symbol | None, bool]]:
    """Yield the table at the head of its model, and the columns that a line of that model names."""
    if not table:
        return
    if _MODEL.match(code) or _TABLE_NAME.search(code):
        yield table.get(""), True
    for key, symbol in _KEY_OR_SYMBOL.findall(code) if _ABOUT_OWN_COLUMNS.match(code) else ():
        yield table.get(key or symbol), True
    for found in _OWN_ATTRIBUTE.finditer(code):
        if name := found["name"]:
            column = table.get(name) or table.get(_GENERATED_METHOD.sub(r"\1", name))
            yield column, name not in shadowed or found[0].startswith("self.")
