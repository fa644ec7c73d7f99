"""The benchmarks of `context`: fixes, questions, issues and walkthroughs."""
