"""This package holds the benchmarks of `context`: fixes, questions, issues and walkthroughs."""
