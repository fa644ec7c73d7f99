"""The benchmark for lists that a change leaves behind."""
