"""Find the files that depend on a change, or that its author may have forgotten.

Invariant: each file comes once, with facts for reasons, and the likeliest to need an edit first.
"""

from .search import find_related, find_related_to_comments

__all__ = ["find_related", "find_related_to_comments"]
