"""The one error that is meant for the user."""


class DaypackError(Exception):
    """Bad input or a broken environment. The message is one line: the cause, then a remedy."""
