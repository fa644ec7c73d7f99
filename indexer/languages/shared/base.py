"""What a language tells the shared code. The defaults suit a language with braces and one module to a file.

The shared code reads these settings and calls these methods; it never asks which language it has.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Node

    from .project import Project
    from .scopes import CallSite, Scope

# A *place* is where a module is: a file's path, a folder's path, or a key made by `Language.namespace`.
LIBRARY = ""  # the place of all that is outside the project


class Import(NamedTuple):
    """One name that an import or export statement brings in."""

    local: str  # the name it gets here; "*" for all the module's names; "" for none
    module: str  # as `Language.locate` takes it; "" to look `name` up where the statement stands
    name: str  # the dotted path inside the module; "" for the module itself
    node: Node  # where it is written
    visible: bool = True  # False if only importers of this file see it: `export { a } from "b"`


Captures = dict[str, list["Node"]]  # the nodes of one match, by the names of their captures
Match = tuple[int, Captures]  # the number of a pattern in the query, and what it captured


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Language:
    grammar = ""  # its name in tree-sitter-language-pack
    queries: tuple[str, ...] = ()  # files in this folder, without `.scm`; by default the grammar's name
    family = ""  # languages that can call each other share one; by default the grammar's name

    # Definitions
    line_comments: tuple[str, ...] = ("//",)
    constructors: tuple[str, ...] = ()  # methods with these names are constructors
    test_marks = ""  # pattern of the decorators that mark test code
    abstract_marks = ""  # … a mere signature
    accessor_marks = ""  # … a method that is read like a field
    static_marks = ""  # … a method whose first parameter is no receiver
    class_marks = ""  # … a method whose receiver is the class
    harmless_marks = ".*"  # … that leave a function's parameters as they are
    prototypes = False  # a function is declared in one place and has its body in another

    # Modules
    exports: Literal["defined", "all", "listed"] = (
        "defined"  # "all" adds what it imports; "listed" is invisible imports
    )
    open_modules = False  # a module block adds to a namespace that other files add to as well
    nested_namespaces = False  # declaring the namespace `a.b` declares `a` too
    closed_packages = False  # files outside a package name it to use its top level, and add nothing to its types
    modules_are_values = False  # a variable can hold a module, whose functions are then called like methods
    qualified_names = False  # `a.b.Name` needs no import
    parent_module = ""  # the word for the module around this one
    default_export = ""  # the export that stands for the module when that is called

    # Scopes
    self_words = words("this")
    self_types = words("")  # `Self`
    super_words = words("super")
    implicit_self = False  # a bare name can mean a member of the enclosing type
    class_body_scope = False  # a class body, but not its methods, sees the members by their bare names
    hidden_receivers = False  # a bare call can also mean a method of any other object, as in a builder's block
    receiver_parameter = False  # a method's first parameter is its receiver
    passes_receiver = False  # in `Type.method(value)` the first argument is the receiver
    static_separator = ""  # what stands after `Type` there, if a value has another sign
    functions_rebind_self = False  # as in JavaScript, where only a `@lambda` keeps the `this` around it
    separate_methods = False  # a call never means a variable, and a bare name never a method
    hoists = False  # a function sees variables that are set after it
    labels = words("")  # types of the nodes whose first child names a field or parameter: `name=value`

    # Types and calls
    parameter_style: Literal["name: type", "type name", "name type"] = "name: type"
    angle_generics = True  # `<` can open type arguments
    generic_namesakes = False  # `Box` and `Box<T>` are different types
    quoted_types = False  # a string can hold a type
    structural = False  # a type implements every interface whose methods it has
    calls_convert = False  # `T(x)` converts a value, and so is no call
    given_methods = words("")  # those that a type has without declaring them, beside any overloads of its own
    calls_spread = False  # `f(g())` passes all the results of `g`
    overloads = False  # arguments choose among functions of one name
    keyword_arguments = words("")  # types of the nodes that pass an argument by name
    signatures_bind = False  # overload signatures, not the body behind them, say how a function may be called
    checks_arity = True  # a wrong number of arguments is an error
    transparent = words("")  # library types that behave like their first argument: `Box<T>`
    extension_word = ""  # before a first parameter, it makes a function callable as that value's method
    # Patterns in expressions and types, each with the common notation for it.
    rewordings: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = ()

    def prepare(self, source: bytes) -> bytes:
        """The bytes to parse. Every offset and line end must stay where it is."""
        return source

    def mend(self, source: bytes) -> bytes:
        """Rewrites valid code that the grammar refuses, after a parse with errors. As in `prepare`, nothing moves."""
        return source

    def refine(self, matches: list[Match]) -> list[Match]:
        """Completes the matches where a query cannot say it all."""
        return matches

    def arguments(self, node: Node) -> list[Node]:
        """The arguments in a node captured as `@args`."""
        return [child for child in node.named_children if not child.is_extra]

    def imports(self, node: Node) -> Iterable[Import]:
        """Reads a node captured as `@import`."""
        return ()

    def package(self, path: str, declared: str) -> str | None:
        """The namespace that this file's top level shares with other files, given the text of `@package`."""
        return None

    def namespace(self, package: str) -> str:
        """The key under which `Snapshot.defining` finds the files of a package."""
        return f"{self.family or self.grammar}:{package}"

    def enclosing(self, project: Project, path: str, package: str) -> list[str]:
        """The packages whose names code in `package` sees without an import, its own first."""
        return [package]

    def private(self, scope: Scope) -> bool:
        """Whether a top-level definition is kept from the other files of its package."""
        return False

    def spills(self, scope: Scope) -> bool:
        """Whether a member is also a name of the scope around its type."""
        return False

    def reopens(self, scope: Scope) -> bool:
        """Whether a type is one with the other types of its full name."""
        return False

    def admits(self, target: Scope, call: CallSite, caller: Scope) -> bool:
        """False if the way a call is written rules out one of the definitions of its name."""
        return True

    def visible(self, project: Project, path: str, scopes: list[Scope]) -> list[Scope]:
        """Of the definitions of a bare name, those that a file can use. If none, each is only possible."""
        return scopes

    def locate(self, project: Project, path: str, module: str) -> str | None:
        """The place of a module imported by `path`. None if it should be in the project but cannot be found."""
        key = self.namespace(module)
        return key if project.snapshot.defining(key) else LIBRARY

    def submodule(self, project: Project, place: str, name: str) -> str | None:
        """The place of `module.name`, if that is a module too."""
        key = place + name if place == self.namespace("") else f"{place}.{name}"
        return key if place.startswith(self.namespace("")) and project.snapshot.defining(key) else None

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        """The place of a name that nothing declares. None if another file may define it."""
        return LIBRARY

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        """Identifiers of which every file that imports `path` holds at least one; if joined by spaces, it holds all."""
        return [longest_word(path.rpartition("/")[2].partition(".")[0])]

    def reaches(self, path: str, other: str, name: str) -> bool:
        """False if code in `path` cannot see a name that `other` defines."""
        return True

    def optional(self, project: Project, path: str) -> bool:
        """Whether a plain build leaves this file out, so that a namesake elsewhere is the likelier meaning."""
        return False

    def check(self, project: Project) -> None:
        """Reads every manifest, so that `project.problems` is complete."""


class Heading(NamedTuple):
    """One entry of an outline. It holds the entries that start within its lines."""

    name: str
    kind: str
    start: int
    end: int


class Outline(Language):
    """A format that is read line by line, with no grammar."""

    line_comments = ("#",)

    def outlines(self, path: str) -> bool:
        return True

    def headings(self, text: str) -> list[Heading]:
        raise NotImplementedError


def longest_word(text: str) -> str:
    return max(re.findall(r"\w+", text), key=len, default=text)
