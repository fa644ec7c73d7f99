"""Read git's history, and lay other revisions over the index."""
