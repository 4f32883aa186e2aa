"""Mixed tasks through repeated `kill -9` and a provider that fails a fifth of its calls."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.chaos.cluster import Cluster, required
from benchmarks.chaos.deployment import OneMachine
from benchmarks.chaos.storm import storm
from benchmarks.frame.run import Run
from benchmarks.frame.table import Row


def rows(run: Run) -> Iterator[Row]:
    with TemporaryDirectory() as home:
        verdict = storm(OneMachine(Path(home)), tasks=1000, kills=50)
    yield from verdict.rows("Chaos, one machine")
    with TemporaryDirectory() as folder, required():
        verdict = storm(Cluster(Path(folder)), tasks=1000, kills=50)
    yield from verdict.rows("Chaos, two web nodes and two workers")
