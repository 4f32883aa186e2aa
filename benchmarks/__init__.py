"""Measurements, each beside its peer or its target. `python -m benchmarks --help` lists them."""
