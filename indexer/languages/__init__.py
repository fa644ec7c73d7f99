"""Which language a file is in. Importing this loads no grammar and no language's rules."""

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .shared.base import Language


class Entry(NamedTuple):
    rules: str  # `module.Class` in this package
    extensions: str
    interpreters: str = ""  # as a shebang line names them, without a version
    code: bool = True  # False for formats that only get an outline


REGISTRY = {
    "bash": Entry("bash.Bash", "sh bash", "sh bash dash ksh"),
    "c": Entry("c.C", "c"),
    "cpp": Entry("c.Cpp", "cc cpp cxx c++ cu h hh hpp hxx h++ cuh inl ipp tpp"),  # this grammar reads C headers too
    "csharp": Entry("csharp.CSharp", "cs"),
    "dart": Entry("dart.Dart", "dart"),
    "elixir": Entry("elixir.Elixir", "ex exs", "elixir"),
    "go": Entry("go.Go", "go"),
    "java": Entry("java.Java", "java"),
    "javascript": Entry("javascript.JavaScript", "js jsx mjs cjs", "node nodejs bun"),
    "json": Entry("outlines.Json", "json jsonc", code=False),
    "kotlin": Entry("jvm.Kotlin", "kt kts"),
    "lua": Entry("lua.Lua", "lua", "lua luajit"),
    "markdown": Entry("outlines.Markdown", "md mdx markdown", code=False),
    "php": Entry("php.Php", "php phtml", "php"),
    "protobuf": Entry("outlines.Protobuf", "proto", code=False),
    "python": Entry("python.Python", "py pyi pyw", "python pypy uv"),
    "ruby": Entry("ruby.Ruby", "rb rake gemspec ru", "ruby"),
    "rust": Entry("rust.Rust", "rs"),
    "scala": Entry("jvm.Scala", "scala sc"),
    "sql": Entry("outlines.Sql", "sql", code=False),
    "svelte": Entry("components.Component", "svelte"),
    "swift": Entry("swift.Swift", "swift"),
    "toml": Entry("outlines.Toml", "toml", code=False),
    "tsx": Entry("javascript.Tsx", "tsx"),
    "typescript": Entry("javascript.TypeScript", "ts mts cts", "deno ts-node tsx"),
    "vue": Entry("components.Component", "vue"),
    "yaml": Entry("outlines.Yaml", "yaml yml", code=False),
}
NAMES = tuple(sorted(REGISTRY))

_BY_EXTENSION = {extension: name for name, entry in REGISTRY.items() for extension in entry.extensions.split()}
_BY_INTERPRETER = {program: name for name, entry in REGISTRY.items() for program in entry.interpreters.split()}


def language_of(path: str, text: str) -> str:
    """By extension, else by shebang; "" for plain text."""
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    if dot and (language := _BY_EXTENSION.get(extension.lower())):
        # XML borrows extensions, as Qt's translations do `.ts`. Only a PHP template starts so.
        return "" if text.startswith("<?xml ") and language != "php" else language
    if text.startswith("#!"):
        for word in text[2:200].partition("\n")[0].split():
            program = re.sub(r"[\d.]+$", "", word.rpartition("/")[2])
            if program in _BY_INTERPRETER:
                return _BY_INTERPRETER[program]
    return ""


def is_code(language: str) -> bool:
    return language in REGISTRY and REGISTRY[language].code


@cache
def rules(language: str) -> "Language":
    module, _, name = REGISTRY[language].rules.partition(".")
    return getattr(import_module(f".{module}", __name__), name)()
