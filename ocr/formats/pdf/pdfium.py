"""The one lock around PDFium, which is not thread-safe even across documents.

Every handle is closed by hand under the lock: the garbage collector would close it from any
thread at any time.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from ocr.formats.source import decoding

LOCK = RLock()


@contextmanager
def locked() -> Iterator[None]:
    with LOCK, decoding():
        yield
