"""The real server, on a home that is thrown away."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from tests.server import Server


@contextmanager
def serving(**settings: object) -> Iterator[Server]:
    """`ai_threads=1` sets `SCANWRIGHT_AI_THREADS`. Every other setting has its default."""
    with TemporaryDirectory() as home, Server(home, **settings) as server:
        yield server
