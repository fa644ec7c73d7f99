"""Python."""

from .base import Language


class Python(Language):
    grammar = "python"
    line_comments = ("#",)
    constructors = ("__init__",)
    abstract_marks = r"@(\w+\.)?(overload|abstractmethod)\b"
