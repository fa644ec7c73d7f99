"""Java."""

from .base import Language


class Java(Language):
    grammar = "java"
    test_marks = r"@([\w.]+\.)?(\w*Test|TestFactory|(Before|After)(Each|All|Class)?)\b"
    overloads = True
