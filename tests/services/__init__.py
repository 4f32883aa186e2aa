"""Real servers on loopback, each in a temporary folder, for tests and benchmarks."""
