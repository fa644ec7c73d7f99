"""Which language a file is in. Importing this loads no grammar and no language's rules."""

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from .base import Language


class Entry(NamedTuple):
    rules: str  # `module.Class` in this package
    extensions: str
    interpreters: str = ""  # as a shebang line names them, without a version
    code: bool = True  # False for formats that only get an outline


REGISTRY = {
    "c": Entry("c.C", "c"),
    "cpp": Entry("c.Cpp", "cc cpp cxx c++ cu h hh hpp hxx h++ cuh inl ipp tpp"),  # this grammar reads C headers too
    "csharp": Entry("csharp.CSharp", "cs"),
    "go": Entry("go.Go", "go"),
    "java": Entry("java.Java", "java"),
    "javascript": Entry("javascript.JavaScript", "js jsx mjs cjs", "node nodejs bun"),
    "php": Entry("php.Php", "php phtml", "php"),
    "python": Entry("python.Python", "py pyi pyw", "python pypy uv"),
    "rust": Entry("rust.Rust", "rs"),
    "swift": Entry("swift.Swift", "swift"),
    "tsx": Entry("javascript.Tsx", "tsx"),
    "typescript": Entry("javascript.TypeScript", "ts mts cts", "deno ts-node tsx"),
}
NAMES = tuple(sorted(REGISTRY))

_BY_EXTENSION = {extension: name for name, entry in REGISTRY.items() for extension in entry.extensions.split()}
_BY_INTERPRETER = {program: name for name, entry in REGISTRY.items() for program in entry.interpreters.split()}


def language_of(path: str, text: str) -> str:
    """By extension, else by shebang; "" for plain text."""
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    if dot and extension.lower() in _BY_EXTENSION:
        return _BY_EXTENSION[extension.lower()]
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
