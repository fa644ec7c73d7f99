"""Rust."""

from .base import Language


class Rust(Language):
    grammar = "rust"
    test_marks = r"#\[(cfg\((all\()?test\b|(\w+::)*(test|bench|rstest|test_case)\b)"
