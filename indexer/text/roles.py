"""Tell what a file is for from its path and its first lines."""

import functools
import re

OPENING_LENGTH = 1500  # characters at the start of a file, in which a notice says that it is generated
# The first role whose pattern matches a path wins. The path gets a leading slash, since a pattern that starts with
# one is much faster than one that may also start at the beginning.
_ROLES = {
    "vendored": r"/(vendor|vendored|_vendor|third[_-]?party|node_modules|site-packages)/",
    "generated": (
        r"/(zz_generated[^/]*|go\.(work\.)?sum|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml)$"
        r"|\.(lock|lockb|map|snap|min\.(js|css)|pb\.(go|cc|h)|g\.dart|designer\.cs)$|_pb2(_grpc)?\.pyi?$"
    ),
    "test": (
        r"/(tests?|testing|__tests__|testdata|e2e|__mocks__|regress|[\w.]+[._-]tests)/"
        r"|(?-i:\wTests/|/src/([a-z]+Test|test[A-Z])\w*/)|-test/src/main/"  # Xcode's and Gradle's
        r"|/(test_[^/]*|conftest\.py|tests\.\w+)$|[._-](unit|perf)?tests?\.\w+$|(?-i:[a-z0-9]Tests?)\.\w+$"
        # Only some languages call a test a spec. In the others, the word stands for a specification.
        r"|[._-]spec\.(rb|[cm]?[jt]sx?|coffee|vue|svelte|luau?|cr|exs|sh)$"
        r"|/specs?/(?!.*\.(go|py|rs|java|cs|c|h|cc|cpp|proto|md|rst)$)|/specs?/(fixtures|support)/"
    ),
    "example": r"/(examples?|samples?|demos?|bench(es|marks?)?|[^/]+ examples?)/",
    "docs": r"/(docs?|documentation|changelog)/|\.(md|mdx|markdown|rst|adoc|asciidoc)$|(?<!CMakeLists)\.txt$"
    r"|/(readme|license|changelog|changes|authors|notice)$",
}
_PATTERNS = [(role, re.compile(pattern, re.I)) for role, pattern in _ROLES.items()]
# Below `src/SET/java` the path is a package name, in which `example` or `test` says nothing; nor does a set `demo`.
_PACKAGE_FOLDERS = re.compile(r"(\bsrc/)(?:demo|([^/]+))/(?:java|kotlin|scala)/.*/(?=[^/]*\.(?:java|kt|scala)$)")
# Among an application's sources, a folder `docs` is a feature.
_FEATURE_FOLDER = re.compile(r"(\bsrc/(?:.*/)?)docs?/(?=.*\.(?:[jt]sx?|py|go|rs|rb|php|cs|vue|svelte)$)")
_TEMPLATES = re.compile(
    r"\.(html?|erb|haml|slim|jbuilder|cshtml|razor|xaml|jsp|j2|jinja2?|twig|ejs|hbs|h?eex|tmpl|gohtml)$"
)
_GENERATED_NOTICE = re.compile(
    r"^\W+(code generated .*do not edit|@generated\b|auto-?generated\b.*(do not|by)|(?<=<)auto-?generated"
    r"|this file (is|was) (auto-?|automatically )?generated (by|from))",
    re.I | re.M,
)


@functools.lru_cache(maxsize=400_000)
def role_of(path: str) -> str:
    """Return one of vendored, generated, test, example, docs and source."""
    # Folders whose names would mislead are taken out first.
    path = _PACKAGE_FOLDERS.sub(r"\1\2/", path)
    path = _FEATURE_FOLDER.sub(r"\1", path)
    return next((role for role, pattern in _PATTERNS if pattern.search("/" + path)), "source")


def is_template(path: str) -> bool:
    """Tell whether a file is markup that can call the product's code but is mostly text."""
    return _TEMPLATES.search(path) is not None and role_of(path) == "source"


def says_generated(text: str) -> bool:
    """Tell whether a text opens with a notice that a program wrote it."""
    opening = text[:OPENING_LENGTH]
    is_catalogue = opening.startswith("<?xml ") and "<!DOCTYPE TS>" in opening  # Qt's translations
    # The plain search spares most files the slower pattern.
    return is_catalogue or ("enerated" in opening and _GENERATED_NOTICE.search(opening) is not None)
