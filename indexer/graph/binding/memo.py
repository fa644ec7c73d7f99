"""Remember the answers of methods that call each other recursively.

Invariant: a chain of questions of any length uses a bounded stack, and a question that depends on itself has no answer,
whichever member of the cycle is asked first.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

Owner = TypeVar("Owner", bound="Memo")
Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
Question = tuple[Callable[..., Any], tuple[Any, ...]]  # a method and its arguments

MAX_DEPTH = 16


class _TooDeep(Exception):
    """This unwinds the stack, so that the innermost open question can be answered from an empty one."""


class Memo:
    """This base class keeps the answers of the methods that are marked `@memoized`."""

    def __init__(self) -> None:
        self._answers: dict[Question, Any] = {}
        self._open: dict[Question, None] = {}  # asked but not yet answered, the oldest first
        self._cyclic: set[Question] = set()
        self._depth = 0

    def answer(self, question: Question) -> Any:
        """Return the answer to a question, computing it if it is new. A question in a cycle gets None."""
        if question in self._answers:
            return self._answers[question]
        if question in self._open:
            self._mark_cycle(question)
            return None
        self._open[question] = None
        if self._depth >= MAX_DEPTH:
            raise _TooDeep
        if self._depth > 0:
            return self._compute(question)
        # Only the outermost call gets here. It restarts from the newest open question whenever the stack is unwound.
        while self._open:
            try:
                self._compute(next(reversed(self._open)))
            except _TooDeep:
                continue
        return self._answers[question]

    def _mark_cycle(self, repeated: Question) -> None:
        """Record that a repeated question, and every open one asked after it, depends on itself."""
        for question in reversed(self._open):
            self._cyclic.add(question)
            if question == repeated:
                return

    def _compute(self, question: Question) -> Any:
        method, arguments = question
        self._depth += 1
        try:
            result = method(self, *arguments)
        finally:
            self._depth -= 1
        del self._open[question]
        if self._cyclic and question in self._cyclic:
            result = None
        self._answers[question] = result
        return result


def memoized(method: Callable[[Owner, *Arguments], Result]) -> Callable[[Owner, *Arguments], Result | None]:
    """Make a method of a Memo remember its answers, and return None where it depends on itself.

    Every cycle among a Memo's methods must pass through a method with this decorator.
    """

    @wraps(method)
    def ask(self: Owner, *arguments: *Arguments) -> Result | None:
        return self.answer((method, arguments))

    return ask
