"""Remembers the answers of mutually recursive questions.

Invariant: a chain of questions of any length uses a bounded stack, and a question that depends on itself has no answer,
whichever member of the cycle is asked first.
"""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, TypeVarTuple

Owner = TypeVar("Owner", bound="Memo")
Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")
Question = tuple[Any, ...]  # a function and its arguments

DEEPEST = 16


class _TooDeep(Exception):
    """Unwinds the stack, so that the innermost open question is answered first."""


class Memo:
    def __init__(self) -> None:
        self._answers: dict[Question, Any] = {}
        self._open: dict[Question, None] = {}  # in the order in which they were asked
        self._cyclic: set[Question] = set()
        self._depth = 0

    def answer(self, question: Question) -> Any:
        if question in self._answers:
            return self._answers[question]
        if question in self._open:
            for other in reversed(self._open):
                self._cyclic.add(other)
                if other == question:
                    return None
        self._open[question] = None
        if self._depth >= DEEPEST:
            raise _TooDeep
        if self._depth:
            return self._compute(question)
        while self._open:
            try:
                self._compute(next(reversed(self._open)))
            except _TooDeep:
                continue
        return self._answers[question]

    def _compute(self, question: Question) -> Any:
        self._depth += 1
        try:
            result = question[0](self, *question[1:])
        finally:
            self._depth -= 1
        del self._open[question]
        self._answers[question] = result = None if self._cyclic and question in self._cyclic else result
        return result


def settled(method: Callable[[Owner, *Arguments], Result]) -> Callable[[Owner, *Arguments], Result | None]:
    """Every cycle among a Memo's methods must pass through one that is marked so."""

    @wraps(method)
    def ask(self: Owner, *arguments: *Arguments) -> Result | None:
        return self.answer((method, *arguments))

    return ask
