"""Find the lines that still spell a name which a change removed or renamed, where binding proves no break.

Invariant: each such line outside comments and documents is returned, so that the reply can show or count it.
"""

from .items import leftover_items
from .search import Leftovers, find_leftovers

__all__ = ["Leftovers", "find_leftovers", "leftover_items"]
