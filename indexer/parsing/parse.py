"""Turn one file's text into its definitions and the unbound rows that name binding needs.

Invariant: the result depends only on the path, the text and the language. Expressions, types, patterns and
parameter lists are kept as short text, which binding reads only when asked. docs/call-graph.md lists the captures.
"""

from .. import languages
from ..facts import NO_FACTS, Facts, Symbol
from ..frameworks.extract import with_links
from ..languages.shared.base import Heading, Outline
from ..languages.shared.rows import Block, Branch, CallSite, Imported, Local, Package, ScopeRow, pack_rows
from . import statements
from .captures import MatchedFile
from .definitions import LONGEST_NAME, read_definitions
from .keys import lookup_keys
from .lines import comment_start


def extract(path: str, text: str, language: str) -> Facts:
    """Return the facts of a file, with what it provides to other files and consumes from them."""
    return with_links(path, text, _definitions_and_rows(path, text, language))


def _definitions_and_rows(path: str, text: str, language: str) -> Facts:
    """Return the facts that binding needs. Plain text has none, and a format that is no code has only symbols."""
    if not language:
        return NO_FACTS
    rules = languages.rules(language)
    if isinstance(rules, Outline):
        keys = (rules.namespace(""),) if rules.family else ()
        return Facts(language, _outline_symbols(path, text, rules), binding=(), keys=keys)
    file = MatchedFile(path, text, rules)
    definitions = read_definitions(file)
    if not languages.is_code(language):
        return Facts(language, definitions.symbols, binding=())
    package = statements.read_package(file)
    binding = pack_rows(
        {
            Package: [] if package is None else [Package(package)],
            Imported: statements.read_imports(file),
            ScopeRow: definitions.scopes,
            Block: statements.read_blocks(file),
            Branch: statements.read_branches(file),
            Local: statements.read_locals(file, definitions.local_variables),
            CallSite: statements.read_calls(file),
        }
    )
    return Facts(language, definitions.symbols, binding, lookup_keys(file, package, definitions))


def _outline_symbols(path: str, text: str, rules: Outline) -> list[Symbol]:
    """Return a symbol for each heading of a format without a grammar, nested by the lines that they cover."""
    headings = rules.headings(text) if rules.outlines(path) else []
    if not headings:
        return []
    lines = text.split("\n")
    symbols: list[Symbol] = []
    enclosing: list[Symbol] = []
    for heading in headings:
        while enclosing and not _holds(enclosing[-1], heading):
            enclosing.pop()
        parent = enclosing[-1] if enclosing else None
        name = heading.name[:LONGEST_NAME]
        nested_name = f"{parent.qualified}.{name}" if parent and heading.kind != "section" else name
        symbol = Symbol(
            path=path,
            number=len(symbols),
            name=name,
            qualified=heading.qualified or nested_name,
            kind=heading.kind,
            parent=parent.number if parent else -1,
            comment=comment_start(lines, heading.start, rules.line_comments),
            start=heading.start,
            line=heading.start,
            head=heading.start,
            end=heading.end,
            abstract=False,
            test=False,
        )
        enclosing.append(symbol)
        symbols.append(symbol)
    return symbols


def _holds(symbol: Symbol, heading: Heading) -> bool:
    """Tell whether a later heading lies inside a symbol. Two of one kind that start on one line stand side by side."""
    return heading.start <= symbol.end and (symbol.start, symbol.kind) != (heading.start, heading.kind)
