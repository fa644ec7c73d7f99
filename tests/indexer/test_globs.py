"""The glob dialect of plan files."""

import pytest
from daypack.indexer.text.globs import covers


@pytest.mark.parametrize(
    ("pattern", "inside", "outside"),
    [
        ("a/**", "a/b/c.py", "ab/c.py"),
        ("a/*.py", "a/b.py", "a/b/c.py"),
        ("*.sql", "a/b.sql", "a/b.sqlx"),
        ("a/**/b.{js,ts}", "a/b.ts", "a/b.py"),
        ("{{name}}/{a,{b,c}}", "{{name}}/c/d.py", "name/c/d.py"),
        ("a/[id].tsx,b/", "a/[id].tsx", "c/b/x"),
    ],
)
def test_a_pattern_covers_what_it_matches_and_all_below(pattern, inside, outside):
    assert covers(pattern, inside) and not covers(pattern, outside)
