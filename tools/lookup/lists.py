"""Split what a caller gave as `target` into single targets."""

import contextlib
import json
import re
from collections.abc import Sequence
from typing import cast

from ...indexer.errors import DaypackError
from ..request import Request
from .paths import existing_path
from .targets import FORMS

MAX_TARGET = 4000  # characters
MAX_TARGETS = 100
_SEPARATOR = re.compile(r"[,;\n](?![^()<>]*[)>](?<!->))")  # but not between the arguments of `f(a, b)` or `Map<K, V>`
_WHOLE_REST = re.compile(
    r"(?:^|[,;\n])\s*((?:dep:[^\s,;:]+:)?(?:grep|text|route):)"
)  # these forms may hold commas of their own
_RANGE = re.compile(r"L?\d+(-L?\d+)?")


def split_list(request: Request, given: Sequence[str]) -> list[str]:
    """Return the distinct targets. Names and places may be joined by commas, as may several ranges of one file."""
    if any(len(text) > MAX_TARGET for text in given):
        raise DaypackError(f"The target has over {MAX_TARGET} characters. Give {FORMS}.")
    texts = [text for each in given for text in _as_json_list(each)]
    targets = list(dict.fromkeys(target for text in texts for target in _split(request, text)))
    if not targets:
        raise DaypackError(f"The target is empty. Give {FORMS}.")
    if len(given) > MAX_TARGETS:
        raise DaypackError(f"The list has {len(given)} targets. Give at most {MAX_TARGETS}.")
    return targets


def is_search(request: Request, text: str) -> bool:
    return text.startswith(("grep:", "text:")) and text not in request.view.paths


def _as_json_list(text: str) -> list[str]:
    """Some clients send a list as a string that holds its JSON."""
    if text.lstrip().startswith('["'):
        with contextlib.suppress(ValueError, RecursionError):
            return [str(item) for item in cast(list[object], json.loads(text))]
    return [text]


def _split(request: Request, text: str) -> list[str]:
    path = text.strip().partition(":")[0]
    if existing_path(request, text.strip()) or (re.search("[,;]", path) and existing_path(request, path)):
        return [text.strip()]
    last = _WHOLE_REST.search(text)
    targets: list[str] = []
    for piece in map(str.strip, _SEPARATOR.split(text[: last.start()] if last else text)):
        if targets and _RANGE.fullmatch(piece) and (earlier := re.fullmatch(r"(.+:)L?[\dL-]+", targets[-1])):
            targets.append(earlier[1] + piece)
        elif piece:
            targets.append(piece)
    return [*targets, text[last.start(1) :]] if last else targets
