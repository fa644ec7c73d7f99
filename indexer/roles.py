"""What a file is for, told by its path and its first lines."""

import functools
import re

_ROLES = {
    "vendored": r"(^|/)(vendor|vendored|_vendor|third[_-]?party|node_modules|site-packages)/",
    "generated": (
        r"(^|/)(zz_generated[^/]*|go\.(work\.)?sum|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml)$"
        r"|\.(lock|lockb|map|snap|min\.(js|css)|pb\.(go|cc|h)|g\.dart|designer\.cs)$|_pb2(_grpc)?\.pyi?$"
    ),
    "test": (
        r"(^|/)(tests?|testing|__tests__|specs?|testdata|e2e|__mocks__|[\w.]+[._-]tests)/"
        r"|(^|/)(test_[^/]*|conftest\.py|tests\.\w+)$|[._-](tests?|spec)\.\w+$|(?-i:[a-z0-9](Tests?|Spec))\.\w+$"
    ),
    "example": r"(^|/)(examples?|samples?|demos?|bench(es|marks?)?)/",
    "docs": r"(^|/)(docs?|documentation|changelog)/|\.(md|mdx|markdown|rst|txt|adoc)$"
    r"|(^|/)(readme|license|changelog|changes|authors|notice)$",
}
_PATTERNS = [(role, re.compile(pattern, re.I)) for role, pattern in _ROLES.items()]
# Below these folders the path is a package name, in which `example` or `test` says nothing.
_PACKAGE_FOLDERS = re.compile(r"(?<=src/main/)(java|kotlin|scala)/.*/")
_GENERATED_NOTICE = re.compile(
    r"^\W+(code generated .*do not edit|@generated\b|auto-?generated\b.*(do not|by))", re.I | re.M
)


@functools.lru_cache(maxsize=20_000)
def role_of(path: str) -> str:
    """One of vendored, generated, test, example, docs and source."""
    path = _PACKAGE_FOLDERS.sub("", path)
    return next((role for role, pattern in _PATTERNS if pattern.search(path)), "source")


def says_generated(text: str) -> bool:
    opening = text[:1500]
    return "enerated" in opening and _GENERATED_NOTICE.search(opening) is not None
