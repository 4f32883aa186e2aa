"""What a handler is given besides its job."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from uuid import UUID

from tasks import connections
from tasks.states import Outcome


class Aborted(Exception):
    """Nobody wants this attempt's result any more: it was cancelled, overran or was handed back."""


@dataclass(kw_only=True)
class Run:
    """One attempt at one step."""

    task_id: UUID
    owner_id: int
    inputs: Mapping[str, Outcome] = field(default_factory=dict)  # by key, in the order planned
    secret: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    aborted: bool = False
    _closers: list[Callable[[], object]] = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def spend(self, input_tokens: int, output_tokens: int) -> None:
        """Count tokens against the step and its task, whether or not the attempt succeeds."""
        self.input_tokens += input_tokens
        self.output_tokens += output_tokens

    def check(self) -> None:
        """Raise `Aborted` if the result is no longer wanted. Call it during long work."""
        if self.aborted:
            raise Aborted

    @contextmanager
    def interruptible(self, close: Callable[[], object]) -> Iterator[None]:
        """While the block runs, an abort calls `close` from another thread. It must not block."""
        connections.release()  # the block waits on something else
        with self._lock:
            self.check()
            self._closers.append(close)
        try:
            yield
        finally:
            with self._lock:
                self._closers.remove(close)

    def abort(self) -> None:
        with self._lock:
            if not self.aborted:
                self.aborted = True
                for close in self._closers:
                    close()
