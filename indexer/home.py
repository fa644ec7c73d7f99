"""Where daypack keeps things. `DAYPACK_HOME` moves both folders."""

import os
from pathlib import Path


def cache_folder() -> Path:
    """Return the folder for what can be rebuilt, such as the indexes."""
    if home := os.environ.get("DAYPACK_HOME"):
        return Path(home).absolute() / "cache"
    import platformdirs

    return platformdirs.user_cache_path("daypack", appauthor=False)


def state_folder() -> Path:
    """Return the folder for the user's data, such as the payload log."""
    if home := os.environ.get("DAYPACK_HOME"):
        return Path(home).absolute() / "state"
    import platformdirs

    return platformdirs.user_state_path("daypack", appauthor=False)


def make_private(folder: Path) -> Path:
    """Create a folder that only this user can enter, and return it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
