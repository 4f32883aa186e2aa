"""Turns errors that no code expected into problems that users can act on."""

import errno

from django.db import InterfaceError, OperationalError

from tasks.events import Problem

OUTAGE_DELAY = 3


class Outage(Problem):
    """The installation itself is at fault. A step waits for it, and uses up no retries."""


def explain(error: BaseException) -> Problem:
    """The error's own text stays in the log: it may hold paths or another user's data."""
    if isinstance(error, OperationalError | InterfaceError):
        return Outage(
            "database_unavailable",
            "The database is locked, full or out of reach. Work goes on once it is back.",
            http_status=503,
            retryable=True,
            retry_after=OUTAGE_DELAY,
        )
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return Outage(
            "disk_full",
            "The server's disk is full. Work goes on once there is room.",
            http_status=503,
            retryable=True,
            retry_after=OUTAGE_DELAY,
        )
    return Problem(
        "internal_error",
        "Something went wrong inside Scanwright ({error}). The server's log has the details.",
        error=type(error).__name__,
        http_status=500,
    )
