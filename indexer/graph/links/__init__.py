"""Join what one file consumes with what another provides. `links.py` is the entry point."""
