"""What the first item of each list in a review is worth to the packer, which keeps the most valuable.

Invariant: within a list, each item is worth less than the one before.
"""

CHANGED_FILE = 100
SURE_BREAK = 90
LEFT_BEHIND = 60
POSSIBLE_BREAK = 50
LEFTOVER = 45
TEST_FILE = 40
RELATED_FILE = 36
ROUTE = 25
DOUBTFUL_LEFTOVER = 22
EXCERPT = 20
MINOR_FILE = 15
SHARED_NAME = 4  # a line that more probably means another definition with the name of a removed one


def value_at(first_value: float, position: int, half_at: int) -> float:
    """Returns the value of the item at a position in its list. At position `half_at` it is half that of the first."""
    return first_value / (1 + position / half_at)
