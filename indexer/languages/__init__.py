"""Tell which language a file is in, and load that language's rules.

Invariant: importing this module loads no grammar and no language's rules.
"""

import re
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from ..text.notebook import kernel_of
from ..text.roles import role_of

if TYPE_CHECKING:
    from .shared.base import Language


class Entry(NamedTuple):
    """How to recognize a language's files, and where its rules are. Lists are separated by spaces."""

    rules: str  # `module.Class` in this package
    extensions: str  # in lower case, without the dot
    interpreters: str = ""  # as a shebang line names them, without a version
    code: bool = True  # False for formats that only get an outline
    file_names: str = ""  # in lower case; a variant such as `Dockerfile.dev` counts too


REGISTRY = {
    "astro": Entry("components.Astro", "astro"),
    "bash": Entry("bash.Bash", "sh bash", "sh bash dash ksh"),
    "c": Entry("c.C", "c"),
    "cpp": Entry("c.Cpp", "cc cpp cxx c++ cu h hh hpp hxx h++ cuh inl ipp tpp"),  # this grammar reads C headers too
    "csharp": Entry("csharp.CSharp", "cs"),
    "dart": Entry("dart.Dart", "dart"),
    "dockerfile": Entry("docker.Dockerfile", "dockerfile", code=False, file_names="dockerfile containerfile"),
    "elixir": Entry("elixir.Elixir", "ex exs", "elixir"),
    "go": Entry("go.Go", "go"),
    "graphql": Entry("graphql.GraphQL", "graphql graphqls gql", code=False),
    "groovy": Entry("groovy.Groovy", "groovy gvy jenkinsfile", "groovy", file_names="jenkinsfile"),
    "html": Entry("pages.Html", "html htm"),
    "java": Entry("java.Java", "java"),
    "javascript": Entry("javascript.JavaScript", "js jsx mjs cjs", "node nodejs bun"),
    "json": Entry("outlines.Json", "json jsonc", code=False),
    "kotlin": Entry("jvm.Kotlin", "kt kts"),
    "lua": Entry("lua.Lua", "lua", "lua luajit"),
    "make": Entry("make.Make", "mk", code=False, file_names="makefile gnumakefile"),
    "markdown": Entry("outlines.Markdown", "md markdown", code=False),
    "mdx": Entry("pages.Mdx", "mdx"),
    "notebook": Entry("notebook.Notebook", "ipynb"),
    "objc": Entry("objc.ObjectiveC", "m mm"),
    "php": Entry("php.Php", "php phtml", "php"),
    "powershell": Entry("powershell.PowerShell", "ps1 psm1", "pwsh powershell"),
    "prisma": Entry("prisma.Prisma", "prisma", code=False),
    "protobuf": Entry("outlines.Protobuf", "proto", code=False),
    "python": Entry("python.Python", "py pyi pyw", "python pypy uv"),
    "r": Entry("r.R", "r", "Rscript r"),
    "razor": Entry("razor.Razor", "razor cshtml"),
    "ruby": Entry("ruby.Ruby", "rb rake gemspec ru", "ruby"),
    "rust": Entry("rust.Rust", "rs"),
    "scala": Entry("jvm.Scala", "scala sc"),
    "solidity": Entry("solidity.Solidity", "sol"),
    "sql": Entry("outlines.Sql", "sql", code=False),
    "svelte": Entry("components.Component", "svelte"),
    "swift": Entry("swift.Swift", "swift"),
    "terraform": Entry("terraform.Terraform", "tf tofu", code=False),
    "toml": Entry("outlines.Toml", "toml", code=False),
    "tsx": Entry("javascript.Tsx", "tsx"),
    "typescript": Entry("javascript.TypeScript", "ts mts cts", "deno ts-node tsx"),
    "vue": Entry("components.Component", "vue"),
    "yaml": Entry("outlines.Yaml", "yaml yml", code=False),
    "zig": Entry("zig.Zig", "zig"),
}
NAMES = tuple(sorted(REGISTRY))

_BY_EXTENSION = {extension: name for name, entry in REGISTRY.items() for extension in entry.extensions.split()}
_BY_INTERPRETER = {program: name for name, entry in REGISTRY.items() for program in entry.interpreters.split()}
_BY_FILE_NAME = {file: name for name, entry in REGISTRY.items() for file in entry.file_names.split()}

_OBJECTIVE_C = re.compile(r"^[ \t]*(?:@interface|@protocol|@implementation|@import|#import)\b", re.MULTILINE)
_IMPORT_OR_EXPORT = re.compile(r"^(?:import|export) ", re.MULTILINE)
_SCRIPT_IN_PAGE = re.compile(r"""<script\b[^<>]*+>\s*+[^<\s]| on[a-z]{3,20}=["']""")
_LONGEST_PAGE = 300_000  # characters
_MATLAB = re.compile(r"^[ \t]*(?:%|function\b|classdef\b|end;?$)", re.MULTILINE)


def language_of(path: str, text: str) -> str:
    """Return a file's language by its extension, else by its shebang line or its name, or "" for plain text."""
    _, _, file_name = path.rpartition("/")
    _, dot, extension = file_name.lower().rpartition(".")
    language = _BY_EXTENSION.get(extension) if dot else None
    if language is None:
        stem, _, _ = file_name.lower().partition(".")
        return _language_of_script(text) or _BY_FILE_NAME.get(stem, "")
    # XML borrows extensions, as Qt's translations do `.ts`. Of all code, only a PHP template starts like XML.
    if text.startswith("<?xml ") and language != "php":
        return ""
    return _by_content(language, path, extension, text)


def _by_content(language: str, path: str, extension: str, text: str) -> str:
    """Return the language of a file whose extension does not settle it."""
    if language == "notebook":
        kernel = kernel_of(text)
        return language if kernel in ("python", "") else _BY_INTERPRETER.get(kernel, "")
    if language == "mdx" and not _IMPORT_OR_EXPORT.search(text):
        return "markdown"
    if language == "html":  # a long page, or one among tests or documents, is a program's output
        is_written_by_hand = len(text) <= _LONGEST_PAGE and role_of(path) in ("source", "example")
        return language if is_written_by_hand and _SCRIPT_IN_PAGE.search(text) else ""
    if extension == "h" and ("@end" in text or "#import" in text) and _OBJECTIVE_C.search(text):
        return "objc"
    if extension == "m" and _MATLAB.search(text) and not _OBJECTIVE_C.search(text):
        return ""
    return language


def _language_of_script(text: str) -> str:
    """Return the language of the first known interpreter that a text's shebang line names, or ""."""
    if not text.startswith("#!"):
        return ""
    command, _, _ = text[2:200].partition("\n")
    for word in command.split():
        _, _, program = word.rpartition("/")
        without_version = re.sub(r"[\d.]+$", "", program)
        if without_version in _BY_INTERPRETER:
            return _BY_INTERPRETER[without_version]
    return ""


def is_code(language: str) -> bool:
    """Return whether a language has calls and imports, unlike plain text and the formats that only get an outline."""
    return language in REGISTRY and REGISTRY[language].code


def is_schema(language: str) -> bool:
    """Return whether a language describes a schema or infrastructure, and so has references but no calls."""
    return language in ("dockerfile", "graphql", "make", "prisma", "terraform")


@cache
def rules(language: str) -> "Language":
    """Return the one object that holds a language's rules, importing its module at the first call."""
    module_name, _, class_name = REGISTRY[language].rules.partition(".")
    module = import_module(f".{module_name}", __name__)
    return getattr(module, class_name)()
