"""What every benchmark shares. A benchmark is a module with `rows(run: Run) -> Iterable[Row]`."""
