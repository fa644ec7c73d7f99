"""Keep credentials out of the index and out of replies.

Invariant: masking replaces literal values only, never a name or an expression, and keeps every line in its place.
"""

import re
from collections.abc import Iterator

MASK = "<masked>"

_SECRET_FILE = re.compile(
    r"""(^|/)( \.env(rc)?([._-](?!.*(example|sample|template|dist)$)(?!(d\.)?[cm]?[jt]s$|py$)[^/]*)? | [^/]+\.env
    | id_(rsa|dsa|ecdsa|ed25519)(_[^/.]*)? | [._]netrc | \.(npmrc|pypirc|pgpass|htpasswd|git-credentials)
    | [^/]*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate) | credentials\.json
    | \.(ssh|gnupg|aws)/.* | \.kube/config | \.docker/config\.json )$""",
    re.I | re.X,
)
# Files in which a value needs no quotes.
_SETTINGS_FILE = re.compile(
    r"(\.(ya?ml|ini|cfg|cnf|conf|properties|sh|bash|zsh|txt|md|example|sample|template|dist)|(^|/)\.?[^./]*)$", re.I
)
_KEY_BLOCK = re.compile(r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----)((?:[^-]|-(?!----)){20,20000})")
_KEY_DATA = re.compile(r"(?<!\\)[A-Za-z0-9+/]{20,}=*|(?<=\\n)[A-Za-z0-9+/]{20,}=*|^[A-Za-z0-9+/]+=*$", re.M)
# Searching for these with `str.find` is many times faster than any pattern; only their lines are looked at.
_HINTS = ("passw", "passphrase", "pwd", "secret", "token", "_key", "-key", "apikey", "accesskey", "bearer ", "://")
_PREFIXES = (
    "AKIA",
    "ASIA",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "xox",
    "sk-",
    "k_live_",
    "AIza",
    "eyJ",
)
_KNOWN_SHAPE = re.compile(
    r"""\b( (AKIA|ASIA)[0-9A-Z]{16}\b | gh[opsu]_\w{30,} | github_pat_\w{30,} | glpat-[\w-]{20,} | xox[abprs]-[\w-]{10,}
    | sk-(?=[\w-]{0,60}\d)[\w-]{24,} | [sr]k_live_\w{16,} | AIza[\w-]{35}
    | eyJ[\w-]{10,500}\.eyJ[\w-]{10,}\.[\w-]{10,} )
    | (?<=Bearer\ )(?=[\w.~+/-]{0,60}\d)[\w.~+/-]{20,}=*""",
    re.X | re.A,
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@\"']{0,100}:)(?![$<{%]|pass(word)?@)[^\s/@\"']{3,200}(?=@)")
_ASSIGNMENT = re.compile(
    r"""(?P<key>pass(word|wd|phrase)|[_.]pwd|secret|token|(api|access|secret|private|signing|encryption|auth)[_-]?key)
    (["']?\]?\ {0,40}(:\ ?&?(str|string)\ ?)?(:=|=>|=|:)\ {0,40}b?)
    ( (?P<quote>["'`])(?P<quoted>[^\s"'`]{4,})(?P=quote) | (?P<bare>[^\s"'`=]{4,}=*)(?=\s*$|\s+\#) )""",
    re.I | re.X,
)
_NOT_LITERAL = re.compile(r"^[$<%{\[(*&!~/]|^\./|\$[{(]|\{\w*\}|\{\{|://|^[A-Z]+(_[A-Z]+)+$|^(true|false|null|none)$")


def is_secret_file(path: str) -> bool:
    return _SECRET_FILE.search(path) is not None


def mask(path: str, text: str) -> str:
    if "PRIVATE KEY" in text:
        text = _KEY_BLOCK.sub(lambda block: block[1] + _KEY_DATA.sub(MASK, block[2]), text)
    # One byte a character, so that offsets agree.
    lower = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    suspects = sorted({*_lines_with(lower, _HINTS), *_lines_with(text, _PREFIXES)})
    unquoted = bool(suspects) and _SETTINGS_FILE.search(path) is not None and not text.startswith("#!/usr/bin/env p")
    pieces: list[str] = []
    done = 0
    for start, end in suspects:
        line = _URL_PASSWORD.sub(rf"\1{MASK}", _KNOWN_SHAPE.sub(MASK, text[start:end]))
        pieces += text[done:start], _ASSIGNMENT.sub(lambda found: _mask_value(found, unquoted), line)
        done = end
    return "".join([*pieces, text[done:]])


def _lines_with(text: str, needles: tuple[str, ...]) -> Iterator[tuple[int, int]]:
    for needle in needles:
        end = 0
        while (at := text.find(needle, end)) >= 0:
            end = text.find("\n", at) % (len(text) + 1)
            yield text.rfind("\n", 0, at) + 1, end


def _mask_value(found: re.Match[str], unquoted: bool) -> str:
    group = "quoted" if found["quote"] else "bare"
    value, key = found[group], found["key"].lower()
    if _NOT_LITERAL.search(value) or (group == "bare" and (not unquoted or value[-1] in ",;)(")):
        return found[0]
    name = found.string[max(0, found.start() - 60) : found.end("key")]
    if _letters(value) in _letters(name):  # `NEW_PASSWORD = "new-password"` names a field
        return found[0]
    # Lexers and caches are full of tokens and keys; a credential is long and has digits.
    if not ("pass" in key or "pwd" in key or "secret" in key) and (len(value) < 12 or not re.search(r"\d", value)):
        return found[0]
    return found.string[found.start() : found.start(group)] + MASK + found.string[found.end(group) : found.end()]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
