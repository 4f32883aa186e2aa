"""Long-lived threads give their database connection back before they wait."""

from django.db import DEFAULT_DB_ALIAS, connections


def release() -> None:
    """A server's connections are few. SQLite's are free to keep, and slow to open again."""
    connection = connections[DEFAULT_DB_ALIAS]
    worth_keeping = connection.vendor == "sqlite" and not connection.errors_occurred
    if not worth_keeping and not connection.in_atomic_block:
        connection.close()
