"""This package holds the benchmarks, the adapters for the peers, and the A/B harness."""
