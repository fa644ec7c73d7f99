"""JavaScript and TypeScript: ES modules and CommonJS, `tsconfig.json` paths, and workspace packages."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from ..text.jsonc import parse_jsonc
from .shared.base import LIBRARY, Import, Language, longest_word, text_of, words
from .shared.project import Project, closest, folder_of, join, remembered, strings, table

if TYPE_CHECKING:
    from tree_sitter import Node

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts", ".vue", ".svelte")
_CONFIGS = ("tsconfig.json", "jsconfig.json")
_BUILT = re.compile(r"^(\./)?(dist|lib|build|out|distribution)(/(cjs|esm|es|types|src))?/")


class JavaScript(Language):
    grammar = "javascript"
    queries = ("javascript", "ecmascript", "jsx")
    family = "javascript"
    constructors = ("constructor",)
    exports = "listed"
    default_export = "default"
    functions_rebind_self = hoists = True
    labels = words("pair pair_pattern jsx_attribute property_signature")
    checks_arity = False

    def imports(self, node: Node) -> Iterable[Import]:
        if node.type == "call_expression":
            return _required(node)
        if node.type == "assignment_expression":
            return _assigned_exports(node)
        return _imported(node) if node.type == "import_statement" else _exported(node)

    def locate(self, project: Project, path: str, module: str) -> str | None:
        if module.startswith("."):
            return _file(project, join(folder_of(path), module))
        return _bare_module(project, project.nearest(path, *_CONFIGS) or "", module)

    def undeclared(self, project: Project, path: str, name: str) -> str | None:
        """A script, unlike a module, sees what other scripts define."""
        if name == "exports":
            return path
        if not _is_script(project, path):
            return LIBRARY
        others = project.snapshot.defining(name)
        return (
            None
            if not name[0].isupper() or any(o.endswith(".js") and _is_script(project, o) for o in others)
            else LIBRARY
        )

    def reaches(self, path: str, other: str, name: str) -> bool:
        return path == other or not name.startswith("#")

    def spellings(self, project: Project, path: str) -> Iterable[str]:
        *folders, name = path.split("/")
        stem = name.partition(".")[0]
        found = [longest_word(stem), *map(longest_word, folders[-1:] if stem == "index" else ())]
        manifest = project.nearest(path, "package.json")
        if manifest and path.count("/") - manifest.count("/") < 2 and stem in ("index", "main"):
            found.append(longest_word(str(project.manifest(manifest, parse_jsonc).get("name", stem))))
        return found

    def check(self, project: Project) -> None:
        _packages(project)
        for name in _CONFIGS:
            for path in project.named(name):
                _aliases(project, path)


class TypeScript(JavaScript):
    grammar = "typescript"
    queries = ("typescript", "ecmascript")
    checks_arity = signatures_bind = True
    transparent = words("Partial Required Readonly NonNullable Omit Pick Awaited InstanceType")

    def mend(self, source: bytes) -> bytes:
        """The grammar wants a semicolon before a generic call signature, and knows no `export type *`."""
        source = re.sub(
            rb"([>\w\]}](?:\s*+(?://.*+|/\*[\s\S]*?\*/))*+[ \t\n]*\n) (?= *<(?:\n|\w+(?: extends| =|,|>\()))",
            rb"\1;",
            source,
        )
        return source.replace(b"export type *", b"export      *")


class Tsx(TypeScript):
    grammar = "tsx"
    queries = ("typescript", "ecmascript", "jsx")


def _source(node: Node) -> str:
    return text_of(node.child_by_field_name("source"))[1:-1]


def _specifiers(node: Node, module: str, visible: bool) -> Iterator[Import]:
    for item in node.named_children:
        if name := item.child_by_field_name("name"):
            yield Import(text_of(item.child_by_field_name("alias") or name), module, text_of(name), name, visible)


def _imported(node: Node) -> Iterator[Import]:
    module, clause = _source(node), node.named_children[0]
    if clause.type == "import_require_clause":
        yield Import(text_of(clause.named_children[0]), _source(clause), "", node)
    elif clause.type != "import_clause":
        yield Import("", module, "", node)
    for part in clause.named_children if clause.type == "import_clause" else ():
        if part.type == "identifier":
            yield Import(text_of(part), module, "default", part)
        elif part.type == "namespace_import":
            yield Import(text_of(part.named_children[-1]), module, "", part)
        else:
            yield from _specifiers(part, module, True)


def _exported(node: Node) -> Iterator[Import]:
    if node.parent and node.parent.type != "program":
        return
    module, kinds = _source(node), {child.type: child for child in node.children}
    declaration = node.child_by_field_name("declaration") or node.child_by_field_name("value")
    if "export_clause" in kinds:
        yield from _specifiers(kinds["export_clause"], module, False)
    elif module:
        named = kinds.get("namespace_export")
        yield Import(
            text_of(named.named_children[-1]) if named and named.named_children else "*", module, "", node, False
        )
    elif "default" in kinds or "=" in kinds:
        value = declaration or node.named_children[-1]
        name = value if value.type == "identifier" else value.child_by_field_name("name") or kinds.get("default")
        if name:
            yield Import("default", "", text_of(name), name, False)
    elif declaration:
        declaration = declaration.named_children[0] if declaration.type == "ambient_declaration" else declaration
        for part in [declaration] if declaration.child_by_field_name("name") else declaration.named_children:
            if name := part.child_by_field_name("name"):
                for word in re.findall(r"[\w$]+(?![\w$]|\s*:)", text_of(name)):
                    yield Import(word, "", word, name, False)


def _required(call: Node) -> Iterator[Import]:
    """`require("a")` and `await import("a")`, with the variables that take their result."""
    arguments = call.child_by_field_name("arguments")
    module, name, holder = text_of(arguments)[1:-1].strip()[1:-1], "", call.parent
    if holder and holder.type == "call_expression":  # `require("debug")("app")`
        holder = None
    if holder and holder.type in ("member_expression", "await_expression"):
        name, holder = text_of(holder.child_by_field_name("property")), holder.parent
    pattern = holder.child_by_field_name("name") if holder and holder.type == "variable_declarator" else None
    if holder and text_of(holder.child_by_field_name("left")) == "module.exports":
        yield Import("default", module, name or "default", call, False)
    elif pattern and pattern.type == "object_pattern":
        for part in pattern.named_children:
            key = part.child_by_field_name("key") or part
            yield Import(text_of(part.child_by_field_name("value") or key), module, text_of(key), key)
    else:
        yield Import(text_of(pattern), module, name, call)


def _assigned_exports(node: Node) -> Iterator[Import]:
    left, value = node.child_by_field_name("left"), node.child_by_field_name("right")
    key = left.child_by_field_name("property") if left else None
    while value and value.type == "assignment_expression":
        value = value.child_by_field_name("right")
    if not (value and key):
        return
    whole = text_of(left) == "module.exports"
    holder = node.parent
    while holder and holder.type == "assignment_expression":
        holder = holder.parent
    if whole and holder and holder.type == "variable_declarator" and (name := holder.child_by_field_name("name")):
        yield Import("default", "", text_of(name), name, False)
    elif whole and value.type == "object":
        for part in value.named_children:
            named = part.child_by_field_name("key") or part.child_by_field_name("name") or part
            inner = part.child_by_field_name("value")
            source = inner if inner and inner.type in ("identifier", "member_expression") else named
            yield Import(text_of(named), "", text_of(source), source, False)
    elif value.type != "call_expression":
        source = value if value.type in ("identifier", "member_expression") else value.child_by_field_name("name")
        source = source if source and (whole or source == value) else key
        yield Import("default" if whole else text_of(key), "", text_of(source), source, False)


@remembered
def _file(project: Project, base: str) -> str | None:
    stem = re.sub(r"\.[mc]?jsx?$", "", base)
    names = [stem + extension for extension in _EXTENSIONS] + [join(base, "index" + e) for e in _EXTENSIONS]
    found = project.first(base, *names)
    manifest = project.first(join(base, "package.json"))
    return found or (_entry(project, manifest, ".") if manifest else None)


@remembered
def _is_script(project: Project, path: str) -> bool:
    return not re.search(
        r"(?m)(?:^|[;}>])[ \t]*+(?:import|export)\b|\brequire\(|\bexports\b", project.snapshot.text(path)
    )


@remembered
def _aliases(project: Project, config: str) -> dict[str, list[str]]:
    """The `paths` of a configuration and those it extends or refers to, from the root; `baseUrl` is the pattern `*`."""
    base, paths = None, None
    chain = [config]
    for path in chain:
        settings, home = project.manifest(path, parse_jsonc), folder_of(path)
        own = table(settings, "compilerOptions")
        base = join(home, str(own["baseUrl"])) if base is None and "baseUrl" in own else base
        paths = (home, table(own, "paths")) if paths is None and "paths" in own else paths
        for other in [*reversed(strings(settings.get("extends"))), *strings(settings.get("references"))]:
            found = project.first(join(home, other), join(home, other + ".json"))
            chain += [found] if found and found not in chain else []
    home, patterns = paths or ("", {})
    found = {
        key: [join(home if base is None else base, t) for t in strings(targets)] for key, targets in patterns.items()
    }
    return found if base is None else {"*": [join(base, "*")], **found}


def _expand(patterns: dict[str, Any], module: str) -> list[str]:
    """The targets of the patterns that match, the longest first."""
    found: list[str] = []
    for pattern in sorted(patterns, key=lambda pattern: ("*" in pattern, -len(pattern))):
        prefix, star, suffix = pattern.partition("*")
        if module == pattern or (star and module.startswith(prefix) and module.endswith(suffix)):
            middle = module[len(prefix) : len(module) - len(suffix)]
            found += [target.replace("*", middle) for target in strings(patterns[pattern])]
    return found


@remembered
def _packages(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in project.named("package.json"):
        found.setdefault(str(project.manifest(path, parse_jsonc).get("name")), []).append(path)
    return found


def _entry(project: Project, manifest: str, inner: str) -> str | None:
    """The source of a package's entry point, which the manifest names as it is built."""
    settings, home = project.manifest(manifest, parse_jsonc), folder_of(manifest)
    exports = settings.get("exports")
    targets = _expand(table(exports), inner) or (strings(exports) if inner == "." else [])
    targets += strings([settings.get(key) for key in ("source", "module", "main")]) if inner == "." else [inner]
    sources = [
        re.sub(r"\.d\.[mc]?ts$", "", _BUILT.sub(f"{folder}/", t)) for t in targets for folder in ("src", "source")
    ]
    places = [join(home, target) for target in (*sources, *targets, join("src", inner), join(inner, "index"))]
    return next(
        filter(None, (_file(project, place) for place in places if join(place, "package.json") not in project.paths)),
        None,
    )


@remembered
def _bare_module(project: Project, config: str, module: str) -> str | None:
    targets = _expand(_aliases(project, config), module) if config else []
    if found := next(filter(None, (_file(project, join(target)) for target in targets)), None):
        return found
    name = "/".join(module.split("/")[: 1 + module.startswith("@")])
    if name in _packages(project):
        return _entry(project, closest(config, _packages(project)[name]), "." + module[len(name) :])
    if module.startswith("#") and (manifest := project.nearest(config or "_", "package.json")):
        targets = _expand(table(project.manifest(manifest, parse_jsonc), "imports"), module)
        return next(filter(None, (_file(project, join(folder_of(manifest), target)) for target in targets)), None)
    # No package has such a name, so it is an alias that a bundler defines.
    return None if module.startswith(("@/", "~", "$", "/")) or config in project.problems else LIBRARY
