"""Find where settings and environment variables are read, and where they are declared with their defaults."""

import re
from collections.abc import Iterator

from .rows import Offer, Row, Use
from .source import Source
from .terms import NOTHING, Term, text

_ENVIRONMENT_READ = re.compile(
    rb"""(?:env|ENV|Env|environ|EnvironmentVariable|onfig(?:uration)?Service)(?:\.([A-Z][A-Z\d_]{2,})\b"""
    rb"""|(?:\.get(?:OrThrow)?(?:<\w+>)?|\.fetch|\.str|\.bool|\.int|\.list|::var)?[(\[]\s*["']([A-Z][A-Z\d_]{2,})["'])"""
)
# Each language's way to read a key of the application's configuration, with words of which a file must hold one.
_SPRING = ((b"${",), re.compile(rb'"\\?\$\{([a-z][\w.-]+)[:}]'))
_KEY_READS = {
    "python": (
        (b"settings.", b"app.config"),
        re.compile(rb"""(?:settings\.|app\.config(?:\[|\.get\()["'])([A-Z][A-Z\d_]{2,})\b["']?"""),
    ),
    "php": ((b"config(",), re.compile(rb"""config\(["']([\w-]+\.[\w.-]+)["']""")),
    "java": _SPRING,
    "kotlin": _SPRING,
    "csharp": ((b"onfig",), re.compile(rb'(?:onfig\w*\[|GetSection\(|GetValue<\w+\??>\()"([\w:]+)"')),
    "go": ((b"viper.",), re.compile(rb'viper\.Get\w*\("([\w.-]+)"')),
}
_ENVIRONMENT_FILE = re.compile(
    r"(^|/)(\.env[\w.-]*|[\w.-]*\.env(\.\w+)?|(docker-)?compose[\w.-]*\.ya?ml|Dockerfile[\w.-]*)$"
)
_ENVIRONMENT_LINE = re.compile(rb"^[ \t]*(?:- |export |ENV |# ?)?([A-Z][A-Z\d_]{2,})(?:=|: )", re.MULTILINE)
_CONFIGURATION_FILE = re.compile(r"(^|/)(application[\w-]*\.(ya?ml|properties)|appsettings[\w.]*\.json|config\.ya?ml)$")
_COMMENT_LINE = re.compile(rb"[ \t]*(?://|/?\*|#(?!\[))")
_ASSIGNMENT = re.compile(rb"\]? =[^=]")
_PROPERTY = re.compile(rb"^([a-z][\w.-]+)\s*=", re.MULTILINE)
_SETTINGS_MODULE = re.compile(r"(^|/)(\w*settings|settings/\w+|config)\.py$")
_LARAVEL_CONFIGURATION = re.compile(r"(?i)(?:^|/)config/([\w-]+)\.php$")


def find_in_code(source: Source) -> Iterator[Row]:
    """Yield the settings that a file of code reads, and those that it declares."""
    if source.is_test:
        return
    if source.holds(b"env", b"ENV", b"Env", b"onfigService", b"onfigurationService"):
        for found in _reads(source, _ENVIRONMENT_READ):
            yield Use("environment", text((found[1] or found[2]).decode()), source.line_at(found.start()), "setting")
    words, pattern = _KEY_READS.get(source.language, ((), None))
    for found in _reads(source, pattern) if pattern and source.holds(*words) else ():
        yield Use("setting", text(found[1].decode().replace(":", ".")), source.line_at(found.start()), "setting")
    if _SETTINGS_MODULE.search(source.path):
        for symbol in source.symbols:
            owner = source.owner(symbol)  # Flask's settings stand in a class
            is_in_class = owner and owner.name.endswith("Config") and not owner.name.startswith("Test")
            if symbol.name.isupper() and (symbol.parent < 0 or is_in_class):
                yield Offer("setting", text(symbol.name), symbol.line, source.place(symbol))
    elif file := _LARAVEL_CONFIGURATION.search(source.path):
        returned = re.search(rb"^return ", source.data, re.MULTILINE)
        yield from _array_keys(source, file[1], source.reader.expression(returned.end()) if returned else NOTHING)


def _reads(source: Source, pattern: re.Pattern[bytes]) -> Iterator[re.Match[bytes]]:
    """Yield the matches of a pattern, except those in a comment and those that are assigned to."""
    for found in pattern.finditer(source.data):
        line_start = source.offset_of(source.line_at(found.start()))
        if not _COMMENT_LINE.match(source.data, line_start) and not _ASSIGNMENT.match(source.data, found.end()):
            yield found


def _array_keys(source: Source, prefix: str, array: Term) -> Iterator[Offer]:
    for pair in array.items:
        if pair.kind == "pair":
            key = f"{prefix}.{pair.text}"
            yield Offer("setting", text(key), source.line_at(pair.start), NOTHING)
            if pair.parts[0].kind == "list":
                yield from _array_keys(source, key, pair.parts[0])


def find_in_data(source: Source) -> Iterator[Offer]:
    """Yield the environment variables and keys that a file of configuration declares."""
    if source.is_code:
        return
    if _ENVIRONMENT_FILE.search(source.path) and not source.is_test:
        detail = "container" if source.language == "yaml" else ""
        for found in _ENVIRONMENT_LINE.finditer(source.data):
            yield Offer("environment", text(found[1].decode()), source.line_at(found.start(1)), NOTHING, detail)
    elif _CONFIGURATION_FILE.search(source.path) and not source.is_test:
        for symbol in source.symbols:
            yield Offer("setting", text(symbol.qualified), symbol.line, NOTHING)
        for found in _PROPERTY.finditer(source.data) if not source.symbols else ():
            yield Offer("setting", text(found[1].decode()), source.line_at(found.start()), NOTHING)
