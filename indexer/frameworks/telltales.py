"""Tell which of the frameworks' telltale words a text holds, in one pass over it.

The finders ask for some fifty words in each file, and a search for each would take longer than the finders do.
Invariant: the answer is always that of `word in data`. What has been asked before only makes it faster.
"""

from collections.abc import Collection
from typing import Any, cast


class _Known:
    """The words that have been asked for in files of one language, with a matcher for most of them."""

    def __init__(self) -> None:
        self.asked: set[bytes] = set()
        self.compiled: list[bytes] = []
        self._matcher: Any = None

    def found_in(self, data: bytes) -> dict[bytes, bool]:
        """Tell for each word that has been asked for whether it stands in the data."""
        if len(self.asked) > len(self.compiled):
            self._compile()
        verdicts = dict.fromkeys(self.compiled, False)
        # The last pattern matches everything. Without it, a failure of the matcher would look like no match.
        numbers = (self._matcher.Match(data) or ()) if self._matcher else ()
        if len(self.compiled) not in numbers:
            return {}
        return verdicts | {self.compiled[number]: True for number in numbers if number < len(self.compiled)}

    def _compile(self) -> None:
        import re2  # pyright: ignore[reportMissingTypeStubs]

        engine = cast(Any, re2)
        options = engine.Options()
        options.encoding, options.log_errors = engine.Options.Encoding.LATIN1, False
        self.compiled = sorted(self.asked)
        self._matcher = engine.Set.SearchSet(options)
        for pattern in (*map(engine.escape, self.compiled), b"^"):
            self._matcher.Add(pattern)
        self._matcher.Compile()


_known_by_language: dict[str, _Known] = {}


class Telltales:
    """The telltale words of one file."""

    def __init__(self, language: str, data: bytes) -> None:
        self._data = data
        self._known = _known_by_language.setdefault(language, _Known())
        self._verdicts = self._known.found_in(data)

    def holds_any(self, words: Collection[bytes]) -> bool:
        for word in words:
            if word not in self._verdicts:
                self._known.asked.add(word)
                self._verdicts[word] = word in self._data
            if self._verdicts[word]:
                return True
        return False
