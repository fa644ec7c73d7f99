"""Account for every line that spells a name, so that no answer is worse than a search for the whole word.

Invariant: such a line is bound to the definition in question, is bound to another definition, or is returned here.
That holds in code, templates, settings, strings, files of which only the path is indexed, and unknown languages.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from ...indexer.facts import VALUE_KINDS, Snapshot, Symbol
from ...indexer.graph.graph import Graph, Meaning
from ...indexer.languages import is_code, is_schema, rules
from ...indexer.languages.shared.project import shared_folders
from ...indexer.parsing.chunks import prose_lines
from ...indexer.storage.view import View
from ...indexer.text.roles import is_template, role_of
from ...indexer.text.words import distinct_ascii_words
from ..packing.quote import lines_of
from .lookups import lookups_of

Kind = Literal["code", "text", "string", "library", "local", "mirror", "generated", "docs", "comment"]
KINDS: tuple[Kind, ...] = (  # the likeliest to be a use first
    "code",  # parsed code, in which binding could not tell what the name means
    "text",  # a template, settings, or a language that is not parsed
    "string",  # a string in parsed code
    "library",  # binding takes it for a library's name, as it does an import through an alias that it does not know
    "local",  # a variable or parameter, which may yet hold the definition: `const { save } = useStore()`
    "mirror",  # it declares a field, a signature or a test's stand-in, which may have to keep the same name
    "generated",  # a generated or minified file, a translation catalogue, or a large file of data
    "docs",
    "comment",  # or the title of a test
)
PROSE: frozenset[Kind] = frozenset({"docs", "comment"})

_KIND_OF_SENSE: dict[str, Kind] = {"string": "string", "library": "library", "local": "local", "comment": "comment"}
_MOST_OWNERS = 20  # a question about a whole folder has thousands of definitions
_MOST_FILES_BOUND = 300  # the nearest ones; the lines of any other are returned without asking what they mean
_MOST_MIRRORS = 8  # a name that more definitions have is an ordinary one, such as `id`
_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be")
_PART_OF_NAME = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+")
# A line that opens a comment of a template, and has nothing after that comment's end.
_MARKUP_COMMENT = re.compile(r"\s*+(<!--|\{#\s|<%#|@\*|\{\{!)(?!.*(-->|#\}|%>|\*@|\}\})\s*+\S).*")
_TEST_TITLE = re.compile(r"""\s*+(describe|context|it|test|t\.Run)(\.\w+)?[( ]["'`]""")


class Spelling(NamedTuple):
    """A line that spells a name, and that binding does not explain."""

    name: str
    path: str
    line: int
    kind: Kind
    is_call: bool  # an opening parenthesis follows the name
    is_likely: bool  # the line may well mean the definition; otherwise it more probably just shares a word with it


def unbound_lines(
    view: View,
    snapshot: Snapshot,
    graph: Graph,
    names: Collection[str],
    *,
    definitions: Sequence[Symbol] = (),
    columns: Collection[str] = (),
    within: Callable[[str], bool] = lambda path: True,
) -> list[Spelling]:
    """Returns the lines of a snapshot that spell one of the names and mean no other definition, the likeliest first.

    A name may be any text, such as a URL or a dotted key. `definitions` are those in question, which need no longer
    exist. They guide the ranking, and lines that are bound to them are returned too, so a caller that has their edges
    leaves those lines out. `columns` are those of the names that a database has: a field with such a name maps the
    column, and is no other definition. `view` is the index of the work tree, and `within` chooses the files to read.
    """
    unindexed = _unindexed_files_with(view, names, within)
    found: list[Spelling] = []
    for name in names:
        if not snapshot.check_deadline():
            break
        search = _Search(view, snapshot, graph, name, definitions, is_column=name in columns)
        paths = {*snapshot.mentioning(name), *unindexed.get(name, ()), *search.files_with_lookups}
        found += search.run([path for path in paths if path in snapshot.paths and within(path)])
    # The sort is stable, so that among equals the nearest files stay first.
    return sorted(found, key=lambda spelling: (not spelling.is_likely, *_rank(spelling)))


def whole_word(name: str) -> re.Pattern[str]:
    """Returns a pattern for a name that no letter, digit or underscore continues on either side."""
    before = r"(?<!\w)" if re.match(r"\w", name) else ""
    after = r"(?!\w)" if re.search(r"\w$", name) else ""
    return re.compile(before + re.escape(name) + after)


def has_several_words(name: str) -> bool:
    """Tells whether a name is made of several words, so that it seldom stands anywhere by chance."""
    return len(_PART_OF_NAME.findall(name)) > 1


def _rank(spelling: Spelling) -> tuple[int, bool]:
    return KINDS.index(spelling.kind), role_of(spelling.path) != "source"


def _unindexed_files_with(view: View, names: Collection[str], within: Callable[[str], bool]) -> dict[str, list[str]]:
    """Reads the files whose words the index may lack, and returns for each name those that hold it."""
    # Decoding megabytes of data at each call would cost far more than the rest of the search.
    encoded = {name: [name.encode(encoding, "replace") for encoding in _ENCODINGS] for name in names}
    found: dict[str, list[str]] = {}
    words_of_names = [distinct_ascii_words(name).split() for name in names]

    def has_a_name(words: bytes) -> bool:
        return any(all(word in words for word in wanted) for wanted in words_of_names)

    for path in filter(within, view.notes) if names else ():
        if path in view.paths and view.check_deadline() and view.may_hold(path, has_a_name):
            data = view.data(path)
            for name, forms in encoded.items():
                if any(form in data for form in forms):
                    found.setdefault(name, []).append(path)
    return found


class _Search:
    """Finds and judges the lines that spell one name."""

    def __init__(
        self, view: View, snapshot: Snapshot, graph: Graph, name: str, definitions: Sequence[Symbol], *, is_column: bool
    ) -> None:
        self._view, self._snapshot, self._graph, self._name = view, snapshot, graph, name
        self._is_column = is_column
        self._definitions = [symbol for symbol in definitions if symbol.name == name] or list(definitions)
        self._asked = {(symbol.path, symbol.qualified) for symbol in self._definitions}
        self._home = self._definitions[0].path if self._definitions else ""
        self._is_in_schema = is_schema(snapshot.language(self._home))
        self._word = whole_word(name)
        self._lookups = lookups_of(view, snapshot, name, self._definitions)
        self.files_with_lookups = self._lookups.paths if self._lookups else set[str]()
        self._call = re.compile(self._word.pattern + r" ?\(")
        self._written_as_code = re.compile(rf"{self._call.pattern}|(\w\.|\)\.|->|::){self._word.pattern}")
        others = self._other_definitions()
        self._has_few_others = len(others) <= _MOST_MIRRORS
        self._is_distinctive = has_several_words(name) and not any(
            is_code(snapshot.language(other.path)) and self._is_own_meaning(other) for other in others
        )
        owners = {symbol.qualified.rpartition(".")[0].rpartition(".")[2] for symbol in self._definitions[:_MOST_OWNERS]}
        self._files_with_owner = {path for owner in owners if owner for path in snapshot.mentioning(owner)}

    def run(self, paths: Sequence[str]) -> Iterator[Spelling]:
        """Yields the lines of these files, those nearest to the definition first."""
        nearest_first = sorted(paths, key=lambda path: (-shared_folders(path, self._home), path))
        for position, path in enumerate(nearest_first):
            if not self._snapshot.check_deadline():
                return
            yield from self._in_file(path, binds=position < _MOST_FILES_BOUND)

    def _other_definitions(self) -> list[Symbol]:
        """Returns the other definitions with the name, or enough of them to tell that it is a common one."""
        languages = {path: self._snapshot.language(path) for path in self._snapshot.defining(self._name)}
        paths = [path for path, language in languages.items() if is_code(language) or is_schema(language)]
        paths.sort(key=lambda path: role_of(path) == "test")
        return [
            symbol
            for path in paths[: 4 * _MOST_MIRRORS]
            for symbol in self._snapshot.facts(path).symbols
            if symbol.name == self._name and (path, symbol.qualified) not in self._asked
        ]

    def _is_own_meaning(self, other: Symbol) -> bool:
        """Tells a definition from what only repeats the name: a signature, a constructor, or a test's stand-in."""
        is_repetition = other.abstract or other.kind in ("impl", "constructor") or self._may_hold_definition(other)
        return not is_repetition and role_of(other.path) != "test" and not self._maps_column(other)

    def _maps_column(self, other: Symbol) -> bool:
        return self._is_column and other.kind in (*VALUE_KINDS, "key")

    def _may_mirror_definition(self, other: Symbol) -> bool:
        """Tells whether another definition may have to keep the name, as a client's type does for a server's field."""
        if not self._has_few_others or (other.path, other.qualified) in self._asked:
            return False
        return other.kind == "field" or other.abstract or (other.kind == "method" and role_of(other.path) == "test")

    def _may_hold_definition(self, other: Symbol) -> bool:
        """Tells whether a value that is named like the function or type in question may just hold it, or mock it.

        An example is `const Chart = lazy(() => import("./Chart"))`.
        """
        if not self._definitions or any(symbol.kind in VALUE_KINDS for symbol in self._definitions):
            return False
        return other.kind in ("constant", "variable") or (other.kind == "field" and role_of(other.path) == "test")

    def _may_declare_definition(self, other: Symbol) -> bool:
        """Tells whether a signature is one that only the method in question can fulfil, so that they share a fate."""
        is_signature = other.abstract and (other.path, other.qualified) not in self._asked
        return is_signature and self._is_distinctive and any(symbol.kind == "method" for symbol in self._definitions)

    def _in_file(self, path: str, *, binds: bool) -> Iterator[Spelling]:
        lines = lines_of(self._snapshot, path)
        lookups = self._lookups if path in self.files_with_lookups else None
        word = lookups.pattern if lookups else self._word
        numbers = [number for number, text in enumerate(lines, 1) if self._name in text and word.search(text)]
        if not numbers:
            return
        meanings: dict[int, list[Meaning]] = {}
        for meaning in self._graph.meanings(path, self._name) if binds else ():
            meanings.setdefault(meaning.line, []).append(meaning)
        # The binder tells the comments apart, but only where the name is a whole word.
        is_prose = [] if meanings and not lookups else prose_lines(lines[: numbers[-1]])
        for number in numbers:
            text = lines[number - 1]
            kind = self._kind_by_meanings(meanings[number]) if number in meanings else self._kind_of_file(path)
            if kind == "code" and (is_template(path) or path.endswith(".mdx")):  # most of such a file is no code
                kind = "docs" if role_of(path) == "docs" else "text"
            looks_like_comment = (is_prose and is_prose[number - 1]) or _MARKUP_COMMENT.fullmatch(text)
            if (kind in ("code", "text") and looks_like_comment) or (kind == "string" and _TEST_TITLE.match(text)):
                kind = "comment"
            if kind:
                is_call = self._call.search(text) is not None
                yield Spelling(self._name, path, number, kind, is_call, self._is_likely(path, text, kind))

    def _kind_by_meanings(self, meanings: Sequence[Meaning]) -> Kind | None:
        """Returns the likeliest kind among the places on a line, or None if each is the definition or means another."""
        kinds: list[Kind] = []
        for meaning in meanings:
            is_asked = any((target.path, target.qualified) in self._asked for target in meaning.targets)
            if meaning.sense != "defined" and (is_asked or not meaning.targets):
                kinds.append(_KIND_OF_SENSE.get(meaning.sense, "code"))
            elif any(self._may_declare_definition(target) for target in meaning.targets):
                kinds.append("code")
            elif any(self._may_hold_definition(target) for target in meaning.targets):
                kinds.append("local")
            elif any(self._maps_column(target) for target in meaning.targets):
                kinds.append("code" if self._is_distinctive else "mirror")
            elif meaning.sense == "defined" and any(self._may_mirror_definition(target) for target in meaning.targets):
                kinds.append("mirror")
        return min(kinds, key=KINDS.index, default=None)

    def _kind_of_file(self, path: str) -> Kind:
        if is_code(self._snapshot.language(path)):
            return "code"
        if role_of(path) == "generated" or path in self._view.notes:
            return "generated"
        return "docs" if role_of(path) == "docs" else "text"

    def _is_likely(self, path: str, text: str, kind: Kind) -> bool:
        """Tells whether a line may well mean the definition. A plain word or a shared name needs more than itself."""
        is_in_library = role_of(path) == "vendored" and role_of(self._home) != "vendored"
        if kind in PROSE or kind in ("generated", "mirror") or is_in_library:
            return False
        if self._is_distinctive:
            return True
        if kind in ("library", "local") or (kind == "code" and not self._shares_language(path)):
            return False
        if self._is_in_schema:  # what surely names such a definition has an edge
            return (
                path != self._home and self._knows_definition(path) and self._written_as_code.search(text) is not None
            )
        if kind == "string" and self._home and not is_code(self._snapshot.language(self._home)):
            return True  # code reaches a table or a key only through strings
        if kind == "string" and not self._knows_definition(path):
            return False
        return self._written_as_code.search(text) is not None or (kind == "code" and self._knows_definition(path))

    def _knows_definition(self, path: str) -> bool:
        return path == self._home or path in self._files_with_owner

    def _shares_language(self, path: str) -> bool:
        """Tells whether a file of code could name the definition directly."""
        home_language = self._snapshot.language(self._home) or self._view.language(self._home)
        if not is_code(home_language):
            return True
        return rules(self._snapshot.language(path)).namespace("") == rules(home_language).namespace("")
