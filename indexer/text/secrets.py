"""Keep credentials out of the index and out of replies.

Invariant: masking replaces literal values only, never a name or an expression, and keeps every line in its place.
"""

import re
from collections.abc import Iterable, Iterator

MASK = "<masked>"

_SECRET_FILE = re.compile(
    r"""(^|/)( \.env(rc)?([._-](?!.*(example|sample|template|dist)$)(?!(d\.)?[cm]?[jt]s$|py$)[^/]*)? | [^/]+\.env
    | id_(rsa|dsa|ecdsa|ed25519)(_[^/.]*)? | [._]netrc | \.(npmrc|pypirc|pgpass|htpasswd|git-credentials)
    | [^/]*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate) | \.?credentials\.json
    | \.(ssh|gnupg|aws)/.* | \.kube/config | \.docker/config\.json )$""",
    re.I | re.X,
)
# Files in which a value needs no quotes; and files in which it may have none, but which also hold prose or code.
_SETTINGS_FILE = re.compile(r"\.(ya?ml|ini|cfg|cnf|conf|properties|sh|bash|zsh)$|\.env[^/]*$", re.I)
_MIXED_FILE = re.compile(r"(\.(txt|md|rst|bat|cmd|example|sample|template|dist)|(^|/)\.?[^./]*)$", re.I)
_KEY_BLOCK = re.compile(
    r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,30}-----)((?:[^-]|-(?!----)){20,20000})(?=(-----END)?)"
)
# Unlike a long name in the code that follows a bare header, a line of a key has digits, `+` or `/`.
_KEY_DATA = re.compile(r"(?:(?<![\\A-Za-z0-9+/])|(?<=\\n))(?=[A-Za-z]*+[0-9+/]|\w{64})[A-Za-z0-9+/]{40,}+=*")
_KEY_TAIL = re.compile(rf"""({MASK}(?:\\[rn]|[\s"'+,])++)[A-Za-z0-9+/]++=*(?=(?:\\[rn]|[\s"'+,])*+$)""")
# Only the lines with one of these are looked at. Each opens with a literal, which is many times faster to search for.
_HINTS = [*map(re.compile, ("pass(?:w|phrase)", "pwd", "secret", "token", "key(?<=[-_isehgn]key)"))]
_SIGN = re.compile(r"""[denty]["']?\]? *[:=]""")  # how every key of `_ASSIGNMENT` ends
_PREFIXES = [
    *map(re.compile, ("A(?:KIA|SIA|Iza)", "g(?:h[opsu]_|ithub_pat_|lpat-)", "xox", "k(?:(?<=sk)-|_live_)", "yJ"))
]
_BEARER, _URL = re.compile("bearer "), re.compile("://")
_KNOWN_SHAPE = re.compile(
    r"""\b( (AKIA|ASIA)[0-9A-Z]{16}\b | gh[opsu]_\w{30,} | github_pat_\w{30,} | glpat-[\w-]{20,} | xox[abprs]-[\w-]{10,}
    | sk-(?=[\w-]{0,60}\d)[\w-]{24,} | [sr]k_live_\w{16,} | AIza[\w-]{35}
    | eyJ[\w-]{10,500}\.eyJ[\w-]{10,}\.[\w-]{10,} )
    | (?<=Bearer\ )(?=[\w.~+/-]{0,60}\d)[\w.~+/-]{20,}=*""",
    re.X | re.A,
)
_URL_PASSWORD = re.compile(r"(://[^\s/:@\"']{0,100}:)(?![$<{%]|pass(word)?@)[^\s/@\"']{3,200}(?=@)")
_ELEMENT = re.compile(r"(<([\w.-]{0,30}(?:password|secret|api[_-]?key))>)(?![$%{@#])[^\s<>]{4,200}(?=</\2>)", re.I)
_CONNECTION = re.compile(r"""(\w;(?:Password|Pwd)=)(?![$%{<])[^\s;"'`]{4,200}+(?=[;"'])""")
_ASSIGNMENT = re.compile(
    r"""(?P<key>pass(word|wd|phrase)|[_.]pwd|secret|token|secret_key_base
      |(api|access|secret|private|signing|encryption|auth)[_-]?key)
    (?P<sign>["']?\]?\ {0,40}(:\ ?&?(str|string)\ ?)?(:=|=>|=|:)\ {0,40})
    ( b?(?P<quote>["'`])(?P<quoted>[^\s"'`]{4,4000}+)(?P=quote)
    | (?P<bare>[^\s"'`=]{4,4000}+=*+)(?!\ ?["'`][^\s,\]]) )  # unless it ends with the key of the next value""",
    re.I | re.X,
)
_NOT_LITERAL = re.compile(
    r"""^[$<%{\[(*&!~/|] | ^\./ | \$[{(] | \$[A-Z_]{3} | \{[\w.\[\]()]*\} | \{\{ | ://  # variables, templates, places
    | ^[,;)] | ^[+.].*[+.]$  # what lies between two strings
    | ^[A-Z]+(_[A-Z]+)+$ | ^[\w-]+\.[a-z]{2,3}/[a-z/-]+$ | ^[\^>=]*\d+\.\d+\.[\dx]+$  # names and versions
    | ^(?i:true|false|null|none|string|text|required|optional)$""",
    re.X,
)
_RANDOM = re.compile(r"(?=[$%(*&!])(?=(\D*+\d){3})(?=.*[a-z])[^{/]{32,}")  # a generated key may begin like a variable
_EXPRESSION = re.compile(r"[^\W\d]+[.!?:]?|[A-Za-z]\w*_\w*|[A-Za-z_@]\w*([.(\[]|::|->).*")


def is_secret_file(path: str) -> bool:
    return _SECRET_FILE.search(path) is not None


def mask(path: str, text: str) -> str:
    if "PRIVATE KEY" in text:
        text = _KEY_BLOCK.sub(_mask_key, text)
    # One byte a character, so that offsets agree.
    lower = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    pieces: list[str] = []
    done = 0
    shaped = {*_lines_with(text, _PREFIXES), *_lines_with(lower, [_BEARER])}
    named = set(_lines_with(lower, _HINTS))
    linked = _lines_with(text, [_URL]) if "@" in text else ()
    for start, end in sorted({*shaped, *named, *linked}):
        line = _KNOWN_SHAPE.sub(MASK, text[start:end]) if (start, end) in shaped else text[start:end]
        for pattern, sign in (_URL_PASSWORD, "@"), (_ELEMENT, "</"), (_CONNECTION, ";"):
            line = pattern.sub(rf"\1{MASK}", line) if sign in line else line
        if (start, end) in named and _SIGN.search(lower, start, end):
            line = _ASSIGNMENT.sub(lambda found: _mask_value(path, found), line)
        pieces += text[done:start], line
        done = end
    return "".join([*pieces, text[done:]])


def _lines_with(text: str, needles: Iterable[re.Pattern[str]]) -> Iterator[tuple[int, int]]:
    for needle in needles:
        end = 0
        while found := needle.search(text, end):
            end = text.find("\n", found.start()) % (len(text) + 1)
            yield text.rfind("\n", 0, found.start()) + 1, end


def _mask_key(block: re.Match[str]) -> str:
    body = _KEY_DATA.sub(MASK, block[2])
    return block[1] + (_KEY_TAIL.sub(rf"\1{MASK}", body) if block[3] else body)


def _mask_value(path: str, found: re.Match[str]) -> str:
    line, key = found.string, found["key"].lower()
    name = line[max(0, found.start() - 80) : found.end("key")]
    start, value = found.start("quoted"), found["quoted"]
    if value is None:
        start, value = found.start("bare"), _bare_value(path, name, found)
    elif _is_code(path, name, found):
        return found[0]
    if not value or (_NOT_LITERAL.search(value) and not _RANDOM.fullmatch(value)):
        return found[0]
    if _letters(value) in _letters(name):  # `NEW_PASSWORD = "new-password"` names a field
        return found[0]
    if not re.search("[A-Za-z0-9]", value):  # a label in another script, or a row of stars
        return found[0]
    # Lexers and caches are full of tokens and keys; a credential is long and has digits.
    if not ("pass" in key or "pwd" in key or "secret" in key) and (len(value) < 12 or not re.search(r"\d", value)):
        return found[0]
    return line[found.start() : start] + MASK + line[start + len(value) : found.end()]


def _is_code(path: str, name: str, found: re.Match[str]) -> bool:
    """Whether what looks like a key and its quoted value is a choice, a type annotation or a command."""
    if found["quote"] == "`":
        return bool(_SETTINGS_FILE.search(path) or _MIXED_FILE.search(path))
    if found["sign"].strip() == ":" and path.endswith((".py", ".pyi")):
        return re.fullmatch(r"[a-z_.]*[A-Z][A-Za-z_.\[\]|]*", found["quoted"]) is not None
    return ":" in found["sign"] and re.search(r"""\? *["'][\w-]*$""", name) is not None


def _bare_value(path: str, name: str, found: re.Match[str]) -> str:
    """The part of an unquoted value that is a literal, or nothing."""
    settings = _SETTINGS_FILE.search(path)
    if not (settings or _MIXED_FILE.search(path)):
        return ""
    value, rest = found["bare"], found.string[found.end() : found.end() + 80]
    if found["sign"] == "=" and found["key"].isupper():  # a variable of the environment, wherever it stands
        return "" if "(" in value else value.rstrip(";,\\")
    if "{" in name and (rest.lstrip().startswith("}") or value[-1] in ",}"):
        value = value.rstrip(",}]")
    elif value[-1] in ",;)(" or not re.match(r"\s*$|\s+#", rest):
        return ""
    in_prose = re.search(r"[^\W\d] +[\w.-]+$", name) and found["sign"] != "="
    return "" if (in_prose or not settings) and _EXPRESSION.fullmatch(value) else value


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
