"""Read files safely and turn them into text and words: decoding, secrets, roles and search words."""
