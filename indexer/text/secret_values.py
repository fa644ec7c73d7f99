"""Mask the literals that are given to a name such as `password` or `api_key`.

Each such name in a line is found first. The text after it is then tried against the ways of giving a value.

Invariant: only a literal is replaced, never a name or an expression.
"""

import functools
import re
from typing import NamedTuple

from ..facts import MASK

# A line with such a name matches one of these in lower case. Each opens with a literal, which is fast to search for.
NAME_HINTS = [
    re.compile(hint)
    for hint in (r"pass(?:w|phrase|\b)", "pwd", r"secret(?![a-z])", r"token\b", r"key(?<=[-_isehgnrtp]key)", "fied by")
]
_NAME = re.compile(
    r"""(?: pass(?:word|wd|phrase) | (?:db|sql|smtp|mail|admin|user|auth|root|redis|default|store)[_-]?pass
      | (?<=[_.;])pwd | (?<=;\ )pwd | secret | token | secret_key_base | identified\ by
      | (?:api|app|access|account|secret|private|signing|encryption|auth|master|license)[_-]?key )\b""",
    re.I | re.X | re.A,
)
_BREAK = re.compile(r"""[\s"'`=]""")
_LONGEST_VALUE = 4000  # characters, as in the patterns below
_CONTEXT = 80  # how many characters before a name, or after a value, are looked at

# Files in which a value needs no quotes; and files in which it may have none, but which also hold prose or code.
_SETTINGS_FILE = re.compile(
    r"\.(ya?ml|ini|cfg|cnf|conf|properties|sh|bash|zsh|ksh|service|container|xcconfig)(\.(j2|in|tm?pl))?$|\.env[^/]*$",
    re.I,
)
_MIXED_FILE = re.compile(
    r"(\.(txt|mdx?|rst|adoc|bat|cmd|mk|http|example|sample|template|dist)|(^|/)\.?[^./]*|dockerfile[^/]*)$", re.I
)
_TRANSLATIONS = re.compile(
    r"(^|[/._-])(i18n|l10n|locales?|langs?|languages|translations?|strings|messages)[/._-]", re.I
)

_QUOTED = r"""(?:[bru@L]|br)?(?P<quote>"{3}|'{3}|\\?["']|`)(?P<value>[^\s"'`]{4,4000}?)(?P=quote)"""
_TYPE = r"""(?: :\ ?(?:&'static\ )?[\w&.?|\[\]<>]{1,40}(?:\ \|\ \w{1,20})? | \ (?:string|As\ String) | \[\d{0,5}\]
    | \ \{\ get;[\w; ]{0,20}\} )"""
_WRAPPER = r"(?:(?:Secret\w{0,8}|String::from|\[\]byte|Some|Field)\((?:default=)?)?"
_SIGN = rf"""(?P<sign>\\?["']?\]?[ \t]{{0,40}}(?::=|=>|\?=|\|\|=|=|:)|{_TYPE}\ ?=)[ \t]{{0,40}}"""
_QUOTED_ASSIGNMENT = re.compile(_SIGN + _WRAPPER + _QUOTED, re.X)
_BARE_ASSIGNMENT = re.compile(
    r"""(?P<sign>["']?\]?[ \t]{0,40}(?::=|\?=|=|:)[ \t]{0,40})(?P<value>[^\s"'`=]{4,4000}+=*+)
    (?!\ ?["'`][^\s,\]])  # unless it ends with the name of the next value""",
    re.X,
)


class _Form(NamedTuple):
    """A way to give a value to a name, other than an assignment."""

    before: re.Pattern[str]  # the end of the text before the name
    after: re.Pattern[str]  # the start of the text after the name, with a group `value`
    is_sure: bool  # if not, it also joins ordinary words, and only a value that looks generated is masked


def _form(before: str, after: str, *, is_sure: bool) -> _Form:
    return _Form(re.compile(f"(?:{before})$"), re.compile(after), is_sure)


_FALLBACK = r"""(?:["']?[\])]{0,2}\ ?(?:\|\||\?\?|\?:|\bor\b)\ ?|["']\)(?:\ \{\ |\.unwrap_or\w{0,5}\((?:\|_?\|\ )?))"""
_ENVIRONMENT = r"""(?i:env)\w*(?:\.get|\.fetch|\.setdefault|::var|\.str)?[.(\[]["']?[\w.]*"""
_SECOND_ARGUMENT = rf"""["'],\ ?(?:default\ ?[=:]\ ?)?{_QUOTED}"""
_FORMS = [
    # Defaults: `env.SECRET || "…"`, `getenv("SECRET", "…")` and `${SECRET:-…}`.
    _form(_ENVIRONMENT, _FALLBACK + _QUOTED, is_sure=True),
    _form(rf"""{_ENVIRONMENT}|(?:define|config)\(\ ?["'][A-Z_]*""", _SECOND_ARGUMENT, is_sure=True),
    _form(r"\$\{[\w.-]*", r"(?::[-=]?|-)(?![?+])(?P<value>[^\s\"'{}]{4,200})\}", is_sure=True),
    _form("", _FALLBACK + _QUOTED, is_sure=False),
    # Connection strings: `Server=db; Password=…`, `?user=ann&password=…` and `host=db password=…`.
    _form(r"""=[^;"']*;\ ?\w*""", r"""=(?P<value>[^\s;"'`<]{4,200}+)(?=[;"'<]|$)""", is_sure=True),
    _form(r"""["']\w*""", r"""=(?P<value>[^\s;"'`]{4,200}+);\ ?[\w ]{1,30}=""", is_sure=True),
    _form(r"\b(?:host|user|dbname)=[\w.-]+[ &]", r"""=(?P<value>[^\s&,)"'`]{4,200}+)(?![,)])""", is_sure=False),
    _form(r"""(?:["'][A-Z_]*|[?&][\w-]*|--[\w-]*)""", r"""=(?P<value>[^\s&"'`]{4,200}+)""", is_sure=False),
    # XML: `<password>…</password>` and `key="Password" value="…"`.
    _form(r"<[\w.:-]*", r">(?P<value>[^\s<>]{4,200})</", is_sure=True),
    _form(r"""(?:key|name)=["'][\w.:-]*""", rf"""["'](?:\ value={_QUOTED})""", is_sure=False),
    # A space for a sign: `#define PASSWORD "…"`, `@password "…"`, Docker's `ENV PASSWORD …`, SQL and flags.
    _form(r"(?:#\ ?define\ +|^\s*@)\w*|(?i:\b(?:user|role)\ .*\ )", rf"[ \t]+{_QUOTED}", is_sure=True),
    _form(r"^ENV\ \w*", r"""\ +["']?(?P<value>[^\s"']{4,200})""", is_sure=True),
    _form(r"\ --[\w-]*", r"""\ ["']?(?P<value>[^\s"'`-][^\s"'`]{3,200})""", is_sure=False),
    # Calls: `setPassword("…")` and `put("password", "…")`.
    _form(r"(?:\.|\bset|\bwith)\w*", rf"\({_QUOTED}\)", is_sure=False),
    _form(r"""\w\(["'][\w.-]*""", _SECOND_ARGUMENT, is_sure=False),
]

_NOT_LITERAL = re.compile(
    r"""\$[{(] | \$[A-Z_]{3} | \{[\w.\[\]()]*\} | \{\{ | ://  # variables, templates and places
    | ^[,;)] | ^[+.].*[+.]$  # what lies between two strings
    | ^\.?\./ | ^~/ | ^/.*/ | ^<.*>$ | ^[%@].*[%@]$ | ^\$[a-z_]+\d?$
    | ^[A-Z]+(_[A-Z]+)+$ | ^[\w-]+\.[a-z]{2,3}/[a-z/-]+$ | ^[\^~>=]*\d+\.\d+\.[\dx]+(-[\w.]+)?$  # names and versions
    | ^[a-z-]+(/:?[a-z_-]+)+/?$ | ^(workspace|npm|file|link):  # routes and the sources of packages
    | ^(?i:true|false|null|none|string|text|required|optional|latest)$""",
    re.X,
)
# In a table of routes, `"/password" => "users#edit"` and `"Users@edit"` name a handler.
_HANDLER = re.compile(r"[a-z_/]+#[a-z_]+|[A-Z][A-Za-z\\]*@[A-Za-z_]+")
_SYNTAX_START = re.compile(r"[$<%{\[(*&!~/|]")
_LONG_RANDOM = re.compile(r"(?=(\D*+\d){3})(?=.*[a-z])[^{/]{32,}")  # it may hold what looks like a variable
_EXPRESSION = re.compile(r"[^\W\d]+[.!?:]?|[A-Za-z]\w*_\w*|[A-Za-z_@]\w*([.(\[]|::|->).*")
# These names are for an action on a credential, or for the place where one is kept.
_ABOUT_A_CREDENTIAL = re.compile(
    r"(reset|forgot(ten)?|change|update|edit|show|hide|toggle|generate|recover|enter|invalid|incorrect|missing"
    r"|existing\w*|pull|tls|cert)[_.-]?$",
    re.I,
)


class _Name(NamedTuple):
    """One place where a line names a credential."""

    path: str
    key: str  # the word that tells, such as `password` in `db_password`
    before: str  # the text before that word


def mask_named_values(path: str, line: str) -> str:
    """Return a line with each literal masked that it gives to the name of a credential."""
    pieces: list[str] = []
    copied_to = run_end = 0
    for found in _NAME.finditer(line):
        if found.start() < copied_to:
            continue
        if line.startswith(":", found.end()) and "${" not in line[max(0, found.start() - _CONTEXT) : found.start()]:
            # Unbroken text after a colon may be too long to be a value. It is measured once, not for each name in it.
            run_end = run_end if found.end() < run_end else _unbroken_end(line, found.end())
            if run_end - found.end() > _LONGEST_VALUE + 1:
                continue
        name = _Name(path, key=found[0], before=line[max(0, found.start() - _CONTEXT) : found.start()])
        if span := _in_other_form(name, line, found.end()) or _assigned(name, line, found.end()):
            start, end = span
            pieces += [line[copied_to:start], MASK]
            copied_to = end
    return "".join([*pieces, line[copied_to:]])


def _unbroken_end(line: str, start: int) -> int:
    """Return where the text from `start` on first has a space, a quotation mark or an equals sign."""
    found = _BREAK.search(line, start)
    return found.start() if found else len(line)


def is_credential_for(path: str, name: str, value: str) -> bool:
    """Tell whether a literal is a credential, given the whole name under which it is kept."""
    found = _NAME.search(name)
    return found is not None and _is_credential(_Name(path, key=found[0], before=name[: found.start()]), value)


def _in_other_form(name: _Name, line: str, at: int) -> tuple[int, int] | None:
    """Return the offsets of a credential that one of `_FORMS` gives to the name that ends at `at`."""
    if line.startswith(":", at) and "${" not in name.before:  # the commonest sign opens only a shell's default
        return None
    for form in _FORMS:
        found = form.after.match(line, at)
        if not found or not form.before.search(name.before):
            continue
        if _is_credential(name, found["value"]) and (form.is_sure or _looks_generated(found["value"])):
            return found.span("value")
    return None


def _assigned(name: _Name, line: str, at: int) -> tuple[int, int] | None:
    """Return the offsets of a credential that is assigned to the name that ends at `at`."""
    if found := _QUOTED_ASSIGNMENT.match(line, at):
        value = "" if _is_syntax(name, found) else found["value"]
    elif _allows_bare_values(name.path) and (found := _BARE_ASSIGNMENT.match(line, at)):
        value = _bare_literal(name, found)
    else:
        return None
    start = found.start("value")
    return (start, start + len(value)) if _is_credential(name, value) else None


def _is_credential(name: _Name, value: str) -> bool:
    if not re.search("[A-Za-z0-9]", value):  # a label in another script, or a row of stars
        return False
    if _NOT_LITERAL.search(value) and not _LONG_RANDOM.fullmatch(value):
        return False
    if "routes" in name.path and _HANDLER.fullmatch(value):
        return False
    whole_name = re.split(r"[^\w.-]", name.before)[-1] + name.key
    # `NEW_PASSWORD = "new-password"` names a field, but `POSTGRES_PASSWORD = "postgres"` gives a password.
    if _letters(whole_name).endswith(_letters(value)):
        return False
    if _SYNTAX_START.match(value) or _ABOUT_A_CREDENTIAL.search(name.before) or _TRANSLATIONS.search(name.path):
        return _looks_generated(value)
    if re.search("pass|pwd|secret|identified", name.key, re.I):
        return True
    # Lexers and caches are full of tokens and keys; a credential is long and has digits.
    return len(value) >= 12 and re.search(r"\d", value) is not None


def _looks_generated(value: str) -> bool:
    """Tell whether a value mixes letters and digits as a password does, and as words and expressions do not."""
    if _LONG_RANDOM.fullmatch(value):
        return True
    is_expression = re.search(r"\w[(\[].*[)\]]|[a-z]{2}\.[a-z]{2}|\\[dw]|^\$\w+$|^[(\[{].*[)\]}]$", value)
    is_words = re.fullmatch(r"\W?[a-z]+\d?([-_/][a-z]+\d?)+", value)
    is_mixed = re.search(r"\d", value) and re.search("[A-Za-z]{2}|[A-Za-z].*[A-Za-z].*[A-Za-z]", value[:100])
    return len(value) >= 6 and bool(is_mixed) and not is_expression and not is_words


def _is_syntax(name: _Name, found: re.Match[str]) -> bool:
    """Tell whether what looks like a name and its quoted value is a choice, a type annotation or a command."""
    if found["quote"] == "`":
        return _allows_bare_values(name.path)
    if found["sign"].strip() == ":" and name.path.endswith((".py", ".pyi")):
        return re.fullmatch(r"[a-z_.]*[A-Z][A-Za-z_.\[\]|]*", found["value"]) is not None
    return ":" in found["sign"] and re.search(r"""\? *["'][\w-]*$""", name.before) is not None


@functools.lru_cache(maxsize=16)
def _allows_bare_values(path: str) -> bool:
    return bool(_SETTINGS_FILE.search(path) or _MIXED_FILE.search(path))


def _bare_literal(name: _Name, found: re.Match[str]) -> str:
    """Return the part of an unquoted value that is a literal, or "" if none is."""
    in_settings = _SETTINGS_FILE.search(name.path)
    if re.search(r"\$\{[\w.-]*$", name.before):
        return ""
    value, rest = found["value"], found.string[found.end() : found.end() + _CONTEXT]
    if found["sign"] == "=" and name.key.isupper():  # a variable of the environment, wherever it stands
        return "" if "(" in value else value.rstrip(";,\\")
    in_inline_mapping = "{" in name.before and (rest.lstrip().startswith("}") or value[-1] in ",}")
    if in_inline_mapping:
        value = value.rstrip(",}]")
    elif value[-1] in ",;)(" or not re.match(r"\s*$|\s+#", rest):  # code or prose goes on after it
        return ""
    in_prose = re.search(r"[^\W\d] +[\w.-]*$", name.before) and found["sign"] != "="
    if (in_prose or not in_settings) and _EXPRESSION.fullmatch(value):
        return ""
    return value


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
