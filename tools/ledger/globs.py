"""Match the files, folders and globs that plan files name. A pattern covers all that lies below what it matches."""

import functools
import re
from fnmatch import fnmatchcase

_MAX_ALTERNATIVES = 64


def tidy(pattern: str) -> str:
    return pattern.strip().replace("\\", "/").removeprefix("./").strip("/")


def covers(pattern: str, path: str) -> bool:
    return any(path.startswith(fixed) and _matches(steps, path.split("/")) for fixed, steps in _compile(pattern))


@functools.lru_cache(maxsize=4096)
def _compile(pattern: str) -> list[tuple[str, list[str]]]:
    """For each alternative of `a/**,b/*.{js,ts}`: the text before its first wildcard, and its steps."""
    pending = [pattern]
    while len(pending) < _MAX_ALTERNATIVES and (found := re.search(r"\{([^{},]*+,[^{}]*)\}", pending[0])):
        first = pending.pop(0)
        pending += (first[: found.start()] + choice + first[found.end() :] for choice in found[1].split(","))
    texts = [tidy(text) for listed in pending for text in listed.split(",") if text.strip()]
    texts = ["**" if text in ("", ".") else f"**/{text}" if "*" in text and "/" not in text else text for text in texts]
    return [(re.split(r"[*?\[]", text)[0].rstrip("/"), text.split("/")) for text in texts]


def _matches(steps: list[str], parts: list[str]) -> bool:
    reached = {0}
    for step in steps:
        if step == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:  # `[id].tsx` is a name before it is a glob
            reached = {
                at + 1 for at in reached if at < len(parts) and (step == parts[at] or fnmatchcase(parts[at], step))
            }
        if not reached:
            return False
    return True
