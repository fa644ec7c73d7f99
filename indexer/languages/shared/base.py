"""What a language tells the shared code. The defaults suit a language with braces and one module to a file.

Invariant: the shared code reads these settings and calls these methods; it never asks which language it has.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, Literal, NamedTuple

from .project import Project, name_of

if TYPE_CHECKING:
    from tree_sitter import Node

    from .rows import CallSite
    from .scopes import Scope
    from .tokens import ParameterStyle, Rewording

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
    """Return the text of a node, or "" if there is no node."""
    if node is None:
        return ""
    return (node.text or b"").decode(errors="replace")


def words(text: str) -> frozenset[str]:
    """Return the set of the words in a text, which white space separates."""
    return frozenset(text.split())


def longest_word(text: str) -> str:
    """Return the longest run of letters, digits and underscores in a text, or the text itself if it has none."""
    return max(re.findall(r"\w+", text), key=len, default=text)


class Language:
    """The rules of one language. A subclass changes the settings and methods in which its language differs."""

    grammar = ""  # its name in tree-sitter-language-pack
    queries: tuple[str, ...] = ()  # files in `languages/`, without `.scm`; by default the grammar's name
    family = ""  # languages that can call each other share one; by default the grammar's name
    has_strict_grammar = True  # an error in a tree means damaged code, which a repair may erase

    # Definitions
    line_comments: tuple[str, ...] = ("//",)  # what starts a comment; `//` implies `/* */` too
    constructors: tuple[str, ...] = ()  # methods with these names are constructors
    prototypes = False  # a function is declared in one place and has its body in another

    # Decorators. Each setting is a pattern for the start of a decorator's text, and "" matches none.
    test_marks = ""  # they mark test code
    abstract_marks = ""  # they mark a function that is only a signature
    accessor_marks = ""  # they mark a method that is read like a field
    static_marks = ""  # they mark a method whose first parameter is no receiver
    class_marks = ""  # they mark a method whose receiver is the class
    harmless_marks = ".*"  # they leave a function's parameters as they are

    # Modules
    # What a module offers to importers: what it defines, "all" that it defines or imports, or only what is "listed"
    # by export statements (each an `Import` that is not `visible`).
    exports: Literal["defined", "all", "listed"] = "defined"
    open_modules = False  # a module block adds to a namespace that other files add to as well
    nested_namespaces = False  # declaring the namespace `a.b` declares `a` too
    closed_packages = False  # files outside a package name it to use its top level, and add nothing to its types
    modules_are_values = False  # a variable can hold a module, whose functions are then called like methods
    qualified_names = False  # `a.b.Name` needs no import
    parent_module = ""  # the word for the module around this one
    default_export = ""  # the export that is meant when the module itself is called

    # Scopes
    self_words = words("this")  # the words for a method's own object
    self_types = words("")  # the words for the enclosing type, such as `Self`
    super_words = words("super")  # the words for a method's own object, seen as its base type
    implicit_self = False  # a bare name can mean a member of the enclosing type
    class_body_scope = False  # a class body, but not its methods, sees the members by their bare names
    hidden_receivers = False  # a bare call can also mean a method of any other object, as in a builder's block
    receiver_parameter = False  # a method's first parameter is its receiver
    passes_receiver = False  # in `Type.method(value)` the first argument is the receiver
    static_separator = ""  # the sign after `Type` in such a call, if it differs from the sign after a value
    functions_rebind_self = False  # as in JavaScript, where only a `@lambda` keeps the `this` around it
    separate_methods = False  # a call never means a variable, and a bare name never a method
    hoists = False  # a function sees variables that are set after it
    labels = words("")  # the types of the nodes whose first child names a field or parameter: `name=value`
    flat_members = words("")  # the types of the nodes for `.name` whose receiver is all their earlier siblings
    initializers = words("")  # the types of the nodes whose assignments set the fields of a new object

    # Types and calls
    parameter_style: ParameterStyle = "name: type"  # how a parameter is written
    angle_generics = True  # `<` can open type arguments
    generic_namesakes = False  # `Box` and `Box<T>` are different types
    quoted_types = False  # a string can hold a type
    last_base_first = False  # of several bases, the one that is written last is searched first
    structural = False  # a type implements every interface whose methods it has
    calls_convert = False  # `T(x)` converts a value, and so is no call
    given_methods = words("")  # the methods that a type has without declaring them, beside any overloads of its own
    calls_spread = False  # `f(g())` passes all the results of `g`
    overloads = False  # arguments choose among functions of one name
    keyword_arguments = words("")  # the types of the nodes that pass an argument by name
    argument_name = ""  # where no such node exists, the pattern that starts such an argument; its group is the name
    names_make_hash = False  # a function without named parameters takes named arguments as one value
    fields_construct = False  # a class can ask for a constructor that takes its fields
    default_constructor = False  # a class without a constructor takes no arguments
    missing_attribute_fails = False  # reading an attribute that was never set is an error
    signatures_bind = False  # overload signatures, not the body behind them, say how a function may be called
    checks_arity = True  # a wrong number of arguments is an error
    transparent = words("")  # library types that behave like their first argument: `Box<T>`
    extension_word = ""  # before a first parameter, it makes a function callable as that value's method
    call_methods = words("")  # calling an object runs its method of one of these names
    # Patterns in expressions and types, each with its replacement in the notation that the shared code reads.
    rewordings: tuple[Rewording, ...] = ()

    # What a compiler or a framework adds to the written code
    annotation_suffix = ""  # an `@annotation` may leave this out of its class's name
    own_instance_names = words("")  # `Type.name` is the type's one instance, or holds its static members
    static_module = ""  # a nested module of this name lends its methods to the type around it
    forwarding_method = ""  # a type with this method passes on what it lacks to the class that the method returns
    dereferenced_type = ""  # a type has the members of its associated type of this name
    properties_call_accessors = False  # `a.size` calls `getSize` or `setSize` if another language defines them
    has_markup = False  # a file is a component, whose markup sees the members of its default export
    names_in_strings = words("")  # the types of the nodes in which a string can name a function

    # The parser calls these methods, which see one file only.

    def prepare(self, source: bytes) -> bytes:
        """Return the bytes to parse. Every offset and line end must stay where it is."""
        return source

    def mend(self, source: bytes) -> bytes:
        """After a parse with errors, rewrite valid code that the grammar refuses. As in `prepare`, nothing may move."""
        return source

    def refine(self, matches: list[Match]) -> list[Match]:
        """Return the query's matches, completed with what a query cannot express."""
        return matches

    def further_matches(self, path: str, text: str) -> Iterable[Captures]:
        """Return captures that are read from the text and not from its tree. `stand_ins.py` makes their nodes."""
        return ()

    def arguments(self, node: Node) -> list[Node]:
        """Return the arguments in a node captured as `@args`."""
        return [child for child in node.named_children if not child.is_extra]

    def imports(self, node: Node) -> Iterable[Import]:
        """Return the names that a node captured as `@import` brings in."""
        return ()

    def package(self, path: str, declared: str) -> str | None:
        """Return the namespace that a file's top level shares with other files, given the text of its `@package`."""
        return None

    def namespace(self, package: str) -> str:
        """Return the key under which `Snapshot.defining` finds the files of a package."""
        return f"{self.family or self.grammar}:{package}"

    # Name binding calls these methods to learn who can see a definition.

    def enclosing(self, project: Project, path: str, package: str) -> list[str]:
        """Return the packages whose names code in `package` sees without an import, its own first."""
        return [package]

    def private(self, scope: Scope) -> bool:
        """Return whether a top-level definition is hidden from the other files of its package."""
        return False

    def spills(self, scope: Scope) -> bool:
        """Return whether a member's bare name also holds in the scope around its type, as with a C enum's members."""
        return False

    def reopens(self, scope: Scope) -> bool:
        """Return whether a type and the other types of its full name are parts of one type."""
        return False

    def type_key(self, scope: Scope) -> str:
        """Return what the parts of a type have in common if that is not their full name, or else ""."""
        return ""

    def admits(self, target: Scope, call: CallSite, caller: Scope) -> bool:
        """Return False if the way a call is written rules out `target`, one of the definitions of the called name."""
        return True

    def visible(self, project: Project, path: str, scopes: list[Scope]) -> list[Scope]:
        """Return those definitions of a bare name that a file can use. If there are none, each is only possible."""
        return scopes

    def reaches(self, path: str, other: str, name: str) -> bool:
        """Return False if code in `path` cannot see a name that the file `other` defines."""
        return True

    def optional(self, project: Project, path: str) -> bool:
        """Return whether a plain build leaves a file out, so that a name more likely means a definition elsewhere."""
        return False

    # Name binding calls these methods for a definition that is used under another name than it is declared with.

    def written_names(self, project: Project, scope: Scope) -> Collection[str]:
        """Return the further names by which code uses a definition, such as those of its generated accessors."""
        return ()

    def declared_names(self, written: str) -> Iterable[str]:
        """Return the names of the members that may have `written` among their `written_names`."""
        return ()

    def providers(self, project: Project, path: str) -> Iterable[str]:
        """Return the other files that supply the `@injected` parameters of a file, the nearest first."""
        return ()

    def provides(self, scope: Scope, receiver: Scope) -> bool:
        """Return whether a function supplies the `@injected` parameter of its name to the function `receiver`."""
        return False

    # Name binding calls these methods to follow imports.

    def locate(self, project: Project, path: str, module: str) -> str | None:
        """Return the place of a module that `path` imports, or None if it should be in the project but is not found."""
        key = self.namespace(module)
        return key if project.snapshot.defining(key) else LIBRARY

    def submodule(self, project: Project, place: str, name: str) -> str | None:
        """Return the place of `module.name`, given the place of `module`, or None if that is no module."""
        global_namespace = self.namespace("")
        if not place.startswith(global_namespace):
            return None
        key = place + name if place == global_namespace else f"{place}.{name}"
        return key if project.snapshot.defining(key) else None

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        """Return where an undeclared name comes from: a module, `LIBRARY`, or None if any file may define it."""
        return LIBRARY

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        """Return identifiers of which every file that imports `path` holds at least one.

        An entry may be several identifiers joined by spaces, which counts only for a file that holds them all.
        """
        stem, _, _ = name_of(path).partition(".")
        return [longest_word(stem)]

    def check(self, project: Project) -> None:
        """Read every manifest, so that `project.problems` is complete."""


class Heading(NamedTuple):
    """One entry of an outline. It holds the entries that start within its lines."""

    name: str
    kind: str
    start: int
    end: int
    qualified: str = ""  # its full name, if that does not follow from the entries around it


class Outline(Language):
    """A format that is read without a grammar, and has headings but no calls."""

    line_comments = ("#",)

    def outlines(self, path: str) -> bool:
        """Return whether a file of this format is worth an outline."""
        return True

    def headings(self, text: str) -> list[Heading]:
        """Return the entries of a file's outline, in order."""
        raise NotImplementedError
