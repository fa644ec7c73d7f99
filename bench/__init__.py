"""Benchmarks, adapters for the peers, and the A/B harness."""
