"""Rust: crates from `Cargo.toml`, modules from the files below a crate's root."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from .shared.base import LIBRARY, Import, Language, text_of, words
from .shared.preprocessor import hide
from .shared.project import Project, closest, folder_of, join, remembered, table

if TYPE_CHECKING:
    from tree_sitter import Node

# The standard macros that take plain expressions, which are parsed as calls.
_LIKE_CALLS = re.compile(
    rb"\b((?:debug_)?assert(?:_eq|_ne)?|e?print(?:ln)?|format(?:_args)?|write(?:ln)?|panic|dbg|ready)!(?=\()"
)
# A macro around whole items, such as `cfg_unix! { pub fn … }`, is parsed as an `extern` block.
_AROUND_ITEMS = re.compile(
    rb"^([ \t]*)((?:\w+::)*\w{5,}!)"
    rb"(?= \{\s*(?:pub[ (]|fn |mod |use |struct |enum |static |impl\b|#!?\[|///))",
    re.M,
)
# `cfg_if! { if #[cfg(a)] { … } else { … } }` at the top level, and the lines of it that hold its branches.
_CFG_IF = re.compile(rb"^(?:\w+::)*cfg_if! \{\n(?P<indentation>[ \t]++)(?:.*+\n|\n){1,2000}?\}", re.M)
_CFG_BRANCH = rb"(?m)\A.*|\}\Z|^INDENTATION(?:(?:\} else )?if #\[cfg[^{]*+\{|\} else \{|\})"
# The parameters of a property test: `fn holds(n in 0..9) {`.
_STRATEGIES = rb"(?<=\w\()\s*+(?:mut )?(?:\w++|\([\w, ]++\)) in (?s:.){0,2000}?(?=\) \{\n)"
# The body of `bitflags! { struct Mode: u8 { const A = 1; } }` is parsed as an enum.
_FLAGS = re.compile(rb"\bstruct(?P<name> \w++)(?P<type>: \w++)(?P<body> \{[^{}]*+\})")
_OWN_FOLDER = ("lib.rs", "main.rs", "mod.rs")  # the submodules of these files lie beside them
_MANY_ROOTS = ("tests", "examples", "benches", "bin")  # each file in these is a crate of its own


class Rust(Language):
    grammar = "rust"
    test_marks = r"#\[(cfg\((all\()?test\b|(\w+::)*(test|bench|rstest|test_case)\b)"
    harmless_marks = (
        r"#\[(inline|must_use|allow|expect|doc|cfg|cfg_attr|cold|track_caller|deprecated|(\w+::)?instrument)\b"
    )
    exports = "all"
    parent_module = "super"
    self_words = words("self")
    self_types = words("Self")
    super_words = words("")
    passes_receiver = True
    static_separator = "::"
    labels = words("field_initializer field_pattern")
    transparent = words("""Box Rc Arc Pin Cow Ref RefMut MutexGuard RwLockReadGuard
        RwLockWriteGuard Lazy LazyLock ManuallyDrop Data State Extension Json Form""")
    dereferenced_type = "Target"
    names_in_strings = words("token_tree")

    def prepare(self, source: bytes) -> bytes:
        """Rewrite common macros as plain code of the same length, since the grammar does not look inside a macro."""
        if b"bitflags!" in source:
            source = _FLAGS.sub(_as_enum, source)
        if b"cfg_if!" in source:
            source = _CFG_IF.sub(_without_branches, source)
        if b"lazy_static!" in source:
            source = source.replace(b"static ref ", b"static     ")
        source = _AROUND_ITEMS.sub(_as_extern_block, source)
        source = _LIKE_CALLS.sub(rb"\1 ", source)
        return re.sub(rb"\bvec!(?=\[)", b"    ", source)

    def mend(self, source: bytes) -> bytes:
        return hide(_STRATEGIES, source) if b"proptest!" in source or b"proptest::" in source else source

    def imports(self, node: Node) -> Iterator[Import]:
        """Read `mod a;`, `extern crate a;` or `use a::b;`."""
        name = node.child_by_field_name("name")
        if name and node.type == "mod_item":
            if node.parent and node.parent.type == "source_file":
                path_attribute = re.match(r'#\[path\s*=\s*"(.*)"', text_of(node.prev_named_sibling))
                module = f"./{path_attribute[1]}" if path_attribute else f"self::{text_of(name)}"
                yield Import(text_of(name), module, "", name)
        elif name:
            yield Import(text_of(node.child_by_field_name("alias") or name), text_of(name), "", name)
        yield from _used_names(node.child_by_field_name("argument"))

    def locate(self, project: Project, path: str, module: str) -> str | None:
        if module.startswith("./"):
            return project.first(join(folder_of(path), module))
        if module.startswith("self::"):
            return self.submodule(project, path, module.removeprefix("self::"))
        if module == "super":
            return _parent(project, path)
        return self.undeclared(project, path, module)

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        if name == "crate":
            return _crate_root(project, path)
        roots = _crates(project).get(name)
        return self.submodule(project, path, name) or (closest(path, roots) if roots else LIBRARY)

    def submodule(self, project: Project, place: str, name: str) -> str | None:
        owns_its_folder = place.rpartition("/")[2] in _OWN_FOLDER or _is_root(project, place)
        folder = folder_of(place) if owns_its_folder else place.removesuffix(".rs")
        found = project.first(join(folder, f"{name}.rs"), join(folder, name, "mod.rs"))
        return found if found != place else None

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        *folders, stem = path.removesuffix(".rs").split("/")
        if _is_root(project, path):
            return ["crate", *(name for name, roots in _crates(project).items() if path in roots)]
        return folders[-1:] if stem == "mod" else [stem]

    def check(self, project: Project) -> None:
        _crates(project)


def _used_names(tree: Node | None) -> Iterator[Import]:
    """Yield an import for each leaf of a `use` tree such as `a::{b, c::{d as e, *}}`."""
    pending: list[tuple[Node | None, list[str]]] = [(tree, [])]
    while pending:
        item, prefix = pending.pop()
        if item is None or item.is_extra:
            continue
        if item.type == "use_list":
            pending += [(child, prefix) for child in reversed(item.named_children)]
            continue
        written = item.child_by_field_name("path") if item.type in ("scoped_use_list", "use_as_clause") else item
        parts = re.findall(r"\w+", text_of(written).replace("r#", ""))
        path = prefix + [part for part in parts if part != "self"]
        if item.type == "scoped_use_list":
            pending.append((item.child_by_field_name("list"), path))
        elif path and written:
            alias = text_of(item.child_by_field_name("alias"))
            local = "*" if item.type == "use_wildcard" else alias or path[-1]
            yield Import(local, "", ".".join(path), written.child_by_field_name("name") or written)


def _as_enum(flags: re.Match[bytes]) -> bytes:
    variants = flags["body"].replace(b"const ", b"      ").replace(b";", b",")
    return b"enum  " + flags["name"] + b" " * len(flags["type"]) + variants


def _without_branches(macro: re.Match[bytes]) -> bytes:
    """Leave only the items of a `cfg_if!`, those of all its branches."""
    return hide(_CFG_BRANCH.replace(b"INDENTATION", macro["indentation"]), macro[0])


def _as_extern_block(opening: re.Match[bytes]) -> bytes:
    indentation, macro = opening.groups()
    return indentation + b"extern".ljust(len(macro))


def _read_toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


@remembered
def _crates(project: Project) -> dict[str, list[str]]:
    """Return the root file of each library in the tree, by the name that `use` knows it by."""
    roots: dict[str, list[str]] = {}
    for path in project.named("Cargo.toml"):
        manifest, folder = project.manifest(path, _read_toml), folder_of(path)
        library = table(manifest, "lib")
        name = library.get("name") or table(manifest, "package").get("name") or folder.rpartition("/")[2]
        if root := project.first(join(folder, str(library.get("path", "src/lib.rs")))):
            roots.setdefault(str(name).replace("-", "_"), []).append(root)
    return roots


@remembered
def _is_root(project: Project, path: str) -> bool:
    """Return whether a file is the root of a crate."""
    folder, _, name = path.rpartition("/")
    if name == "build.rs":
        return join(folder, "Cargo.toml") in project.paths
    if name in ("lib.rs", "main.rs") or any(path in roots for roots in _crates(project).values()):
        return True
    folder_is_module = project.first(join(folder, "mod.rs"), folder + ".rs") is not None
    return folder.rpartition("/")[2] in _MANY_ROOTS and not folder_is_module


def _parent(project: Project, path: str) -> str | None:
    """Return the file of the module that `super` means in a file."""
    folder = folder_of(path)
    if path.endswith("/mod.rs"):
        folder = folder_of(folder)
    if usual := project.first(join(folder, "mod.rs"), folder + ".rs", join(folder, "lib.rs"), join(folder, "main.rs")):
        return usual
    library_roots = (root for roots in _crates(project).values() for root in roots)
    return next((root for root in library_roots if folder_of(root) == folder), None)


@remembered
def _crate_root(project: Project, path: str) -> str | None:
    """Return the file that `crate` means in a file."""
    place: str | None = path
    most_steps = path.count("/") + 2  # a bound, since a file can turn out to be its own parent
    for _ in range(most_steps):
        if place is None or _is_root(project, place):
            break
        place = _parent(project, place)
    return place
