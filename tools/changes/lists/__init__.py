"""Find the lists that a change left behind: places that name the siblings of a new member, but not the member.

Invariant: lists are read from the layout of text alone, so one in any language can match one in any other.
"""

from .search import LeftBehind, find_left_behind

__all__ = ["LeftBehind", "find_left_behind"]
