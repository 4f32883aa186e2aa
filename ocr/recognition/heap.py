"""Returns freed memory to the operating system."""

from ctypes import CDLL

_malloc_trim = getattr(CDLL(None), "malloc_trim", None)


def trim_heap() -> None:
    """glibc keeps what a thread frees, and pages of ever new sizes leave it ever more holes."""
    if _malloc_trim:
        _malloc_trim(0)
