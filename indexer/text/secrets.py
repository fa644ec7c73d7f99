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
_NAME_HINTS = [re.compile(hint) for hint in ("pass(?:w|phrase)", "pwd", "secret", "token", "key(?<=[-_isehgn]key)")]
_SHAPE_HINTS = [
    re.compile(hint)
    for hint in ("A(?:KIA|SIA|Iza)", "g(?:h[opsu]_|ithub_pat_|lpat-)", "xox", "k(?:(?<=sk)-|_live_)", "yJ")
]
_BEARER_HINT = re.compile("bearer ")
_URL_HINT = re.compile("://")
_ASSIGNMENT_HINT = re.compile(r"""[denty]["']?\]? *[:=]""")  # how every key of `_ASSIGNMENT` ends
# The tokens of well-known services, which are recognised wherever they stand.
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
    """Return the text with each private key, token and password replaced by `MASK`."""
    if "PRIVATE KEY" in text:
        text = _KEY_BLOCK.sub(_mask_private_key, text)
    # Lowering some other characters changes their length, and the offsets in both texts must agree.
    lower = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    token_lines = {*_lines_with(text, _SHAPE_HINTS), *_lines_with(lower, [_BEARER_HINT])}
    name_lines = set(_lines_with(lower, _NAME_HINTS))
    url_lines = _lines_with(text, [_URL_HINT]) if "@" in text else ()
    pieces: list[str] = []
    copied_to = 0
    for start, end in sorted({*token_lines, *name_lines, *url_lines}):
        line = text[start:end]
        if (start, end) in token_lines:
            line = _KNOWN_SHAPE.sub(MASK, line)
        for pattern, hint in (_URL_PASSWORD, "@"), (_ELEMENT, "</"), (_CONNECTION, ";"):
            if hint in line:
                line = pattern.sub(rf"\1{MASK}", line)
        if (start, end) in name_lines and _ASSIGNMENT_HINT.search(lower, start, end):
            line = _ASSIGNMENT.sub(lambda found: _mask_assignment(path, found), line)
        pieces += [text[copied_to:start], line]
        copied_to = end
    return "".join([*pieces, text[copied_to:]])


def _lines_with(text: str, patterns: Iterable[re.Pattern[str]]) -> Iterator[tuple[int, int]]:
    """Yield the start and end offsets of each line that a pattern matches."""
    for pattern in patterns:
        end = 0
        while found := pattern.search(text, end):
            start = text.rfind("\n", 0, found.start()) + 1
            newline = text.find("\n", found.start())
            end = len(text) if newline == -1 else newline
            yield start, end


def _mask_private_key(block: re.Match[str]) -> str:
    header, body, footer = block.groups()
    body = _KEY_DATA.sub(MASK, body)
    if footer:  # the last line of a key is short, so it is known only by the footer after it
        body = _KEY_TAIL.sub(rf"\1{MASK}", body)
    return header + body


def _mask_assignment(path: str, found: re.Match[str]) -> str:
    """Return a match of `_ASSIGNMENT`, with its value masked if that is a credential."""
    line = found.string
    name = line[max(0, found.start() - 80) : found.end("key")]  # the key with the text before it
    if found["quoted"] is None:
        start, value = found.start("bare"), _bare_value(path, name, found)
    elif _is_syntax(path, name, found):
        return found[0]
    else:
        start, value = found.start("quoted"), found["quoted"]
    if not _is_credential(found["key"].lower(), name, value):
        return found[0]
    return line[found.start() : start] + MASK + line[start + len(value) : found.end()]


def _is_credential(key: str, name: str, value: str) -> bool:
    if not value or (_NOT_LITERAL.search(value) and not _RANDOM.fullmatch(value)):
        return False
    if _letters(value) in _letters(name):  # `NEW_PASSWORD = "new-password"` names a field
        return False
    if not re.search("[A-Za-z0-9]", value):  # a label in another script, or a row of stars
        return False
    if "pass" in key or "pwd" in key or "secret" in key:
        return True
    # Lexers and caches are full of tokens and keys; a credential is long and has digits.
    return len(value) >= 12 and re.search(r"\d", value) is not None


def _is_syntax(path: str, name: str, found: re.Match[str]) -> bool:
    """Tell whether what looks like a key and its quoted value is a choice, a type annotation or a command."""
    if found["quote"] == "`":
        return bool(_SETTINGS_FILE.search(path) or _MIXED_FILE.search(path))
    if found["sign"].strip() == ":" and path.endswith((".py", ".pyi")):
        return re.fullmatch(r"[a-z_.]*[A-Z][A-Za-z_.\[\]|]*", found["quoted"]) is not None
    return ":" in found["sign"] and re.search(r"""\? *["'][\w-]*$""", name) is not None


def _bare_value(path: str, name: str, found: re.Match[str]) -> str:
    """Return the part of an unquoted value that is a literal, or "" if none is."""
    settings = _SETTINGS_FILE.search(path)
    if not (settings or _MIXED_FILE.search(path)):
        return ""
    value, rest = found["bare"], found.string[found.end() : found.end() + 80]
    if found["sign"] == "=" and found["key"].isupper():  # a variable of the environment, wherever it stands
        return "" if "(" in value else value.rstrip(";,\\")
    in_inline_mapping = "{" in name and (rest.lstrip().startswith("}") or value[-1] in ",}")
    if in_inline_mapping:
        value = value.rstrip(",}]")
    elif value[-1] in ",;)(" or not re.match(r"\s*$|\s+#", rest):  # code or prose goes on after it
        return ""
    in_prose = re.search(r"[^\W\d] +[\w.-]+$", name) and found["sign"] != "="
    if (in_prose or not settings) and _EXPRESSION.fullmatch(value):
        return ""
    return value


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
