"""What a benchmark is told about the run that it is part of."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import TypeVar

Result = TypeVar("Result")


class Unavailable(Exception):
    """A benchmark cannot run on this machine. The message says what to install or supply."""


@dataclass(frozen=True)
class Run:
    rounds: int
    data: Path | None = None

    def repeat(self, measure: Callable[[], Result]) -> list[Result]:
        return [measure() for _ in range(self.rounds)]

    def side_by_side(self, *sides: Callable[[], Result]) -> list[list[Result]]:
        """Each side's results. They take turns, so that a noisy minute slows them all alike."""
        rounds = self.repeat(lambda: [side() for side in sides])
        return [list(results) for results in zip(*rounds, strict=True)]

    def folder(self, name: str) -> Path:
        """A labelled data set. None is shipped with the project."""
        if not self.data or not (self.data / name).is_dir():
            raise Unavailable(f"give --data a folder that holds {name}/")
        return self.data / name


def seconds(work: Callable[[], object]) -> float:
    start = perf_counter()
    work()
    return perf_counter() - start
