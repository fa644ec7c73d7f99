"""Go."""

from .base import Language


class Go(Language):
    grammar = "go"
