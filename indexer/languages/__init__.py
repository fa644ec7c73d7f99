"""One query file and one small module for each language."""
