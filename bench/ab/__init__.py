"""Measure what a server does to a real agent's bill, and simulate it."""
