"""Mask the credentials that their own shape gives away: private keys, the tokens of known services, and logins in URLs.

Invariant: only the credential is replaced, and never a line end.
"""

import re

from ..facts import MASK

_KEY_BLOCK = re.compile(
    r"(-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,30}-----)((?:[^-]|-(?!----)){20,20000})(?=(-----END)?)"
)
# Unlike a long name in the code that follows a bare header, a line of a key has digits, `+` or `/`.
_KEY_DATA = re.compile(r"(?:(?<![\\A-Za-z0-9+/])|(?<=\\n))(?=[A-Za-z]*+[0-9+/]|\w{64})[A-Za-z0-9+/]{40,}+=*")
_KEY_TAIL = re.compile(rf"""({MASK}(?:\\[rn]|[\s"'+,])++)[A-Za-z0-9+/]++=*(?=(?:\\[rn]|[\s"'+,])*+$)""")

_HAS_DIGIT = r"(?=[\w.~+/-]{0,60}\d)"
_TOKENS = {
    "AWS": r"(?:AKIA|ASIA|ABIA|ACCA)[0-9A-Z]{16}\b | ABSK[\w+/]{100,}=*",
    "Azure": r"[\w.~-]{3}\dQ~[\w.~-]{30,}",
    "Google": r"AIza[\w-]{35} | GOCSPX-[\w-]{24,} | ya29\.[\w.-]{40,}",
    "GitHub": r"gh[oprsu]_\w{30,} | github_pat_\w{30,}",
    "GitLab": r"gl(?:pat|ptt|rt|dt|ft|cbt|imt|oas|soat|ffct|agent)-[\w-]{20,}(?:\.[0-9a-z]{2}\.?[0-9a-z]{7,9}\b)?",
    "Slack": r"xox[abeprs]-[\w-]{10,} | xapp-\d-[\w-]{20,}",
    "Stripe": r"[sr]k_(?:live|test|prod)_[A-Za-z0-9]{16,} | whsec_[A-Za-z0-9+/]{24,}=*",
    "OpenAI and Anthropic": rf"sk-{_HAS_DIGIT}[\w-]{{24,}}",
    "Hugging Face, Groq and Perplexity": r"(?:hf_|gsk_|pplx-)[A-Za-z0-9]{34,}",
    "package registries": r"(?:npm|rubygems)_[A-Za-z0-9]{36,} | pypi-AgE[\w-]{50,} | dckr_pat_[\w-]{24,}",
    "Shopify and DigitalOcean": r"(?:shp(?:at|ca|pa|ss)|do[opr]_v1)_[0-9a-fA-F]{32,}",
    "SendGrid": r"SG\.[\w-]{20,}\.[\w-]{40,}",
    "Vault": r"hv[bs]\.[\w-]{60,}",
    "Grafana, Linear, Notion and Sentry": rf"(?:glsa|glc|lin_api|ntn|sntry[su])_{_HAS_DIGIT}[\w+/=]{{32,}}",
    "age": r"AGE-SECRET-KEY-1[0-9A-Z]{50,}",
    "JWT": r"eyJ[\w-]{10,500}\.eyJ[\w-]{10,}\.[\w-]{10,}",
}
_TOKEN = re.compile(rf"(?:\b|(?<=\\n))(?:{'|'.join(_TOKENS.values())})", re.X | re.A)
# A line with a token matches one of these. Each opens with a literal, which is many times faster to search for.
TOKEN_HINTS = [
    re.compile(hint, re.A)
    for hint in (
        r"A(?:[KSB]IA|CCA|BSK|Iza)",
        r"_(?:[A-Za-z0-9]{16}|(?<=pat_))",
        r"-(?<=[a-zX]-)(?:[\w-]{20}|(?<=xox.-))",
        r"\.(?:(?<=SG\.)|(?<=hv[bs]\.)|(?<=ya29\.))",
        r"Q~",
        r"yJ",
        r"1(?<=KEY-1)",
    )
]

_NO_VARIABLE = r"(?![$<{#*]|%(?![0-9A-F]{2})|pass(?:word)?\b)"
# The first group of each pattern is the text before the credential. The word beside it rules out most lines cheaply.
_LOGINS = [
    (word, re.compile(pattern, re.A))
    for word, pattern in [
        ("://", rf"""(://[^\s/:@"']{{0,100}}:){_NO_VARIABLE}[^\s/"'`,]{{3,200}}(?=@)"""),
        ("@tcp(", rf"""(\w:)(?!//){_NO_VARIABLE}[^\s"'`:]{{3,200}}(?=@tcp\()"""),  # Go's MySQL driver
        ("hooks.slack.com", r"(hooks\.slack\.com/[a-z]{1,12}/)[A-Z0-9/]{16,40}/\w{20,}"),
        ("/api/webhooks/", r"(discord(?:app)?\.com/api/webhooks/\d{1,30}/)[\w-]{40,}"),
        ("bearer ", rf"((?i:bearer)\ ){_HAS_DIGIT}[\w.~+/-]{{20,}}=*"),
        ("authorization", rf"((?i:authorization)\W{{1,8}}(?i:basic|token)\ )(?:{_HAS_DIGIT}|(?=\w+=))[\w+/]{{12,}}=*"),
        ("curl ", rf"""(\ (?:-u|--user)[ =]["']?[\w.@-]{{1,100}}:){_NO_VARIABLE}[^\s"'`]{{4,200}}"""),
    ]
]
LOGIN_HINTS = [
    re.compile(hint)
    for hint in (r"://(?:[^\s/@]{0,300}@|hooks\.slack|discord)", r"@tcp\(", "bearer ", r"zation\W{1,8}[bt]", "curl ")
]


def mask_private_keys(text: str) -> str:
    """Return a text with the body of each PEM private key masked."""
    return _KEY_BLOCK.sub(_mask_key_block, text) if "PRIVATE KEY" in text else text


def mask_tokens(line: str) -> str:
    """Return a line with the tokens of known services masked."""
    return _TOKEN.sub(MASK, line)


def mask_logins(line: str) -> str:
    """Return a line with the credentials in its URLs, HTTP headers and `curl` commands masked."""
    lower = line.lower()
    for word, pattern in _LOGINS:
        if word in lower:
            line = pattern.sub(rf"\1{MASK}", line)
    return line


def _mask_key_block(block: re.Match[str]) -> str:
    header, body, footer = block.groups()
    body = _KEY_DATA.sub(MASK, body)
    if footer:  # the last line of a key is short, so it is known only by the footer after it
        body = _KEY_TAIL.sub(rf"\1{MASK}", body)
    return header + body
