"""Benchmarks. `./run bench [NAME...]` runs them; docs/performance.md has the method and the figures."""
