"""Recent downloads from S3. Each page is a step that opens its document, and would fetch it all."""

import errno
import io
import os
import threading
import weakref
from tempfile import TemporaryFile
from typing import Any

from cachetools import TTLCache, cached

COPIES_SIZE = 4 * 2**30
MOST_COPIES = 128  # each holds a file descriptor
COPY_LIFE = 300  # seconds


def open_copy(stored: Any) -> io.BufferedReader:
    """Open a boto3 object, whose metadata has been loaded."""
    return io.BufferedReader(_Reader(_copy(stored)))


class _Copy:
    """An object on the local disk, without a name there, so that no crash leaves it behind."""

    def __init__(self, stored: Any) -> None:
        with TemporaryFile() as file:
            stored.download_fileobj(file)
            file.flush()
            self.descriptor = os.dup(file.fileno())
        weakref.finalize(self, os.close, self.descriptor)
        self.size = os.fstat(self.descriptor).st_size


@cached(
    TTLCache(COPIES_SIZE, COPY_LIFE, getsizeof=lambda c: max(c.size, COPIES_SIZE / MOST_COPIES)),
    key=lambda stored: (stored.bucket_name, stored.key, stored.e_tag),
    condition=threading.Condition(),
)
def _copy(stored: Any) -> _Copy:
    return _Copy(stored)


class _Reader(io.RawIOBase):
    """Reads a shared copy from a position of its own."""

    def __init__(self, copy: _Copy) -> None:
        self._copy, self._position = copy, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = offset + (0, self._position, self._copy.size)[whence]
        if position < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        count = os.preadv(self._copy.descriptor, [buffer], self._position)
        self._position += count
        return count
