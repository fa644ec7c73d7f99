"""Find what one file provides to the rest of an application and what it consumes: routes, requests, messages, names.

`extract.py` is the entry point, and `graph/links/` joins the rows. docs/links.md describes both.
"""
