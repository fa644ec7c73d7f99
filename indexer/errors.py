"""The one error that is meant for the user."""


class DaypackError(Exception):
    """Bad input or a broken environment. The message is one line: the cause, then a remedy."""


def one_line(error: Exception) -> str:
    """Return the line that the user sees for any failure, in place of a traceback."""
    if isinstance(error, DaypackError):
        text = str(error)
    elif isinstance(error, OSError):
        text = f"{error}. Check the path, its permissions and the free disk space."
    else:
        import traceback

        places = [f"{frame.name}:{frame.lineno}" for frame in traceback.extract_tb(error.__traceback__)[-3:]]
        text = f"Internal error, {type(error).__name__} in {' > '.join(places)}. Please report it, with this call."
    return " ".join(text.encode(errors="replace").decode().split())
