"""Compare what daypack says about a name with a search for the whole word."""
