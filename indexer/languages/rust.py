"""Rust: crates from `Cargo.toml`, modules from the files below a crate's root."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from .shared.base import LIBRARY, Import, Language, text_of, words
from .shared.preprocessor import hide
from .shared.project import Project, closest, folder_of, join, remembered, table, upwards

if TYPE_CHECKING:
    from tree_sitter import Node

# The standard macros that take plain expressions, which are parsed as calls.
_LIKE_CALLS = re.compile(
    rb"\b((?:debug_)?assert(?:_eq|_ne)?|e?print(?:ln)?|format(?:_args)?|write(?:ln)?|panic|dbg|ready)!(?=\()"
)
# A macro around whole items, such as `cfg_unix! { pub fn … }`, is parsed as an `extern` block.
_AROUND_ITEMS = re.compile(rb"^([ \t]*)(\w{5,}!)(?= \{\s*(?:pub |fn |mod |use |struct |impl\b|#!?\[|///))", re.M)
# The parameters of a property test: `fn holds(n in 0..9) {`.
_STRATEGIES = rb"(?<=\w\()\s*+(?:mut )?(?:\w++|\([\w, ]++\)) in (?s:.){0,2000}?(?=\) \{\n)"
# The body of `bitflags! { struct Mode: u8 { const A = 1; } }` is parsed as an enum.
_FLAGS = re.compile(rb"\bstruct( \w++)(: \w++)( \{[^{}]*+\})")
_OWN_FOLDER = ("lib.rs", "main.rs", "mod.rs")
_MANY_ROOTS = ("tests", "examples", "benches", "bin")  # each file in these is a crate of its own


class Rust(Language):
    grammar = "rust"
    test_marks = r"#\[(cfg\((all\()?test\b|(\w+::)*(test|bench|rstest|test_case)\b)"
    harmless_marks = (
        r"#\[(inline|must_use|allow|expect|doc|cfg|cfg_attr|cold|track_caller|deprecated|(\w+::)?instrument)\b"
    )
    exports = "all"
    parent_module = "super"
    self_words, self_types, super_words = words("self"), words("Self"), words("")
    passes_receiver, static_separator = True, "::"
    labels = words("field_initializer field_pattern")
    transparent = words("Box Rc Arc Pin Cow Ref RefMut RefCell Mutex RwLock MutexGuard Lazy LazyLock ManuallyDrop")

    def prepare(self, source: bytes) -> bytes:
        source = _FLAGS.sub(_as_enum, source) if b"bitflags!" in source else source
        source = _AROUND_ITEMS.sub(lambda found: found[1] + b"extern".ljust(len(found[2])), source)
        return re.sub(rb"\bvec!(?=\[)", b"    ", _LIKE_CALLS.sub(rb"\1 ", source))

    def mend(self, source: bytes) -> bytes:
        return hide(_STRATEGIES, source) if b"proptest!" in source or b"proptest::" in source else source

    def imports(self, node: Node) -> Iterator[Import]:
        name = node.child_by_field_name("name")
        if name and node.type == "mod_item":
            moved = re.match(r'#\[path\s*=\s*"(.*)"', text_of(node.prev_named_sibling))
            if node.parent and node.parent.type == "source_file":
                yield Import(text_of(name), f"./{moved[1]}" if moved else f"self::{text_of(name)}", "", name)
        elif name:
            yield Import(text_of(node.child_by_field_name("alias") or name), text_of(name), "", name)
        stack: list[tuple[Node | None, list[str]]] = [(node.child_by_field_name("argument"), [])]
        while stack:
            item, prefix = stack.pop()
            if item is None or item.is_extra:
                continue
            if item.type == "use_list":
                stack += [(child, prefix) for child in reversed(item.named_children)]
                continue
            written = item.child_by_field_name("path") if item.type in ("scoped_use_list", "use_as_clause") else item
            path = prefix + [part for part in re.findall(r"\w+", text_of(written).replace("r#", "")) if part != "self"]
            if item.type == "scoped_use_list":
                stack.append((item.child_by_field_name("list"), path))
            elif path and written:
                local = "*" if item.type == "use_wildcard" else text_of(item.child_by_field_name("alias")) or path[-1]
                yield Import(local, "", ".".join(path), written.child_by_field_name("name") or written)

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
        beside = place.rpartition("/")[2] in _OWN_FOLDER or _is_root(project, place)
        folder = folder_of(place) if beside else place.removesuffix(".rs")
        found = project.first(join(folder, f"{name}.rs"), join(folder, name, "mod.rs"))
        return found if found != place else None

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        *folders, stem = path.removesuffix(".rs").split("/")
        if _is_root(project, path):
            return ["crate", *(name for name, roots in _crates(project).items() if path in roots)]
        return folders[-1:] if stem == "mod" else [stem]

    def check(self, project: Project) -> None:
        _crates(project)


def _as_enum(flags: re.Match[bytes]) -> bytes:
    return b"enum  " + flags[1] + b" " * len(flags[2]) + flags[3].replace(b"const ", b"      ").replace(b";", b",")


def _read_toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


@remembered
def _crates(project: Project) -> dict[str, list[str]]:
    """The root file of each library in the tree, by the name that `use` knows it by."""
    found: dict[str, list[str]] = {}
    for path in project.named("Cargo.toml"):
        manifest, home = project.manifest(path, _read_toml), folder_of(path)
        name = table(manifest, "lib").get("name") or table(manifest, "package").get("name") or home.rpartition("/")[2]
        if root := project.first(join(home, str(table(manifest, "lib").get("path", "src/lib.rs")))):
            found.setdefault(str(name).replace("-", "_"), []).append(root)
    return found


@remembered
def _is_root(project: Project, path: str) -> bool:
    folder, _, name = path.rpartition("/")
    if name in ("lib.rs", "main.rs", "build.rs") or any(path in roots for roots in _crates(project).values()):
        return name != "build.rs" or join(folder, "Cargo.toml") in project.paths
    inside = project.first(join(folder, "mod.rs"), folder + ".rs")
    return folder.rpartition("/")[2] in _MANY_ROOTS and not inside


def _parent(project: Project, path: str) -> str | None:
    folder = folder_of(folder_of(path) if path.endswith("/mod.rs") else path)
    found = project.first(join(folder, "mod.rs"), folder + ".rs", join(folder, "lib.rs"), join(folder, "main.rs"))
    return found or next(
        (root for roots in _crates(project).values() for root in roots if folder_of(root) == folder), None
    )


@remembered
def _crate_root(project: Project, path: str) -> str | None:
    place: str | None = path
    for _ in (path, *upwards(path)):
        if place is None or _is_root(project, place):
            break
        place = _parent(project, place)
    return place
