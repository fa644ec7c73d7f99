"""Find the places that a change has broken.

Invariant: a break is sure only if the old revision bound the use to what is gone, or the new one binds it to a
signature that refuses it, and nothing in sight could explain it. Any doubt makes it a possible one.
"""

from .edits import Break
from .search import MOST_CHECKED, find_breaks

__all__ = ["MOST_CHECKED", "Break", "find_breaks"]
