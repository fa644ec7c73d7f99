"""Find a method of Objective-C by its selector: `add:count:`, `Cart.add:count:` or `-[Cart add:count:]`."""

import re

from ...indexer.facts import Symbol
from ..packing.quote import lines_of
from ..request import Request
from .names import find_symbols

_SELECTOR = re.compile(r"(?:[-+]?\[(?=.*\]$))?(?:(?P<owner>\w+)[ .])?(?P<first>\w+)(?P<rest>:(?:\w+:)*)?\]?")
_KEYWORD = re.compile(r"\w+(?=\s*:\s*\()")


def find_by_selector(request: Request, text: str) -> list[Symbol]:
    """Return the methods that have this whole selector, or nothing if the text is none."""
    written = _SELECTOR.fullmatch(text)
    if not written or not (written["rest"] or text.endswith("]")):
        return []
    keywords = re.findall(r"(\w+):", written["first"] + (written["rest"] or ""))
    name = f"{written['owner']}.{written['first']}" if written["owner"] else written["first"]
    methods = [symbol for symbol in find_symbols(request, name) if request.view.language(symbol.path) == "objc"]
    return [method for method in methods if _keywords_of(request, method) == keywords]


def _keywords_of(request: Request, method: Symbol) -> list[str]:
    head = " ".join(lines_of(request.view, method.path)[method.line - 1 : method.head])
    return _KEYWORD.findall(head.partition("{")[0])
