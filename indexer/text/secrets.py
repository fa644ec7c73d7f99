"""Keep credentials out of the index and out of replies.

Invariant: masking replaces literal values only, never a name or an expression, and keeps every line in its place.
"""

import re
from collections.abc import Iterable, Iterator

from ..facts import MASK as MASK

_SECRET_FILE = re.compile(
    r"""(^|/)( \.env(rc)?([._-](?!.*(example|sample|template|dist)$)(?!(d\.)?[cm]?[jt]s$|py$)[^/]*)? | [^/]+\.env
    | id_(rsa|dsa|ecdsa|ed25519)(_[^/.]*)? | [._]netrc | \.(npmrc|pypirc|pgpass|htpasswd|git-credentials)
    | [^/]*\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|tfstate) | \.?credentials\.json
    | \.(ssh|gnupg|aws)/.* | \.kube/config | \.docker/config\.json )$""",
    re.I | re.X,
)
# Kubernetes and many CI services give a variable's name and its value on two lines.
_YAML_VARIABLE = re.compile(
    r"""(name: ["']?(?P<name>[\w.-]{1,80})["']?\n[ ]+value: ["']?)(?P<value>[^\s"']{4,4000})(?=["']?$)""", re.M
)


def is_secret_file(path: str) -> bool:
    """Tell whether a file's name says that it holds credentials, so that it is never read."""
    return _SECRET_FILE.search(path) is not None


def mask(path: str, text: str) -> str:
    """Return the text with each private key, token and password replaced by `MASK`."""
    # Compiling their patterns takes a tenth of a short command's time, and most calls have nothing to mask.
    from .secret_shapes import LOGIN_HINTS, TOKEN_HINTS, mask_logins, mask_private_keys, mask_tokens
    from .secret_values import NAME_HINTS, mask_named_values

    text = mask_private_keys(text)
    if path.endswith((".yaml", ".yml")):
        text = _YAML_VARIABLE.sub(lambda found: _mask_variable(path, found), text)
    # Lowering some other characters changes their length, and the offsets in both texts must agree.
    lower = text.lower() if text.isascii() else text.encode("ascii", "replace").decode().lower()
    token_lines = set(_lines_with(text, TOKEN_HINTS))
    login_lines = set(_lines_with(lower, LOGIN_HINTS))
    name_lines = set(_lines_with(lower, NAME_HINTS))
    pieces: list[str] = []
    copied_to = 0
    for start, end in sorted(token_lines | login_lines | name_lines):
        line = text[start:end]
        if (start, end) in token_lines:
            line = mask_tokens(line)
        if (start, end) in login_lines:
            line = mask_logins(line)
        if (start, end) in name_lines:
            line = mask_named_values(path, line)
        pieces += [text[copied_to:start], line]
        copied_to = end
    return "".join([*pieces, text[copied_to:]])


def _mask_variable(path: str, found: re.Match[str]) -> str:
    from .secret_values import is_credential_for

    return found[1] + MASK if is_credential_for(path, found["name"], found["value"]) else found[0]


def _lines_with(text: str, patterns: Iterable[re.Pattern[str]]) -> Iterator[tuple[int, int]]:
    """Yield the start and end offsets of each line that a pattern matches."""
    for pattern in patterns:
        end = 0
        while found := pattern.search(text, end):
            start = text.rfind("\n", 0, found.start()) + 1
            newline = text.find("\n", found.start())
            end = len(text) if newline == -1 else newline
            yield start, end
