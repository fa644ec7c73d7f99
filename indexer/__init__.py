"""The facts: which files there are, what they define, and how their names bind."""
