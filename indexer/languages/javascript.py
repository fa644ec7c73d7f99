"""JavaScript and TypeScript."""

from .base import Language


class JavaScript(Language):
    grammar = "javascript"
    queries = ("javascript", "ecmascript", "jsx")
    family = "javascript"
    constructors = ("constructor",)


class TypeScript(JavaScript):
    grammar = "typescript"
    queries = ("typescript", "ecmascript")


class Tsx(TypeScript):
    grammar = "tsx"
    queries = ("typescript", "ecmascript", "jsx")
