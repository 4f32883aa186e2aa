"""Long-lived threads give their database connection back before they wait."""

from django.db import connection


def release() -> None:
    """A server's connections are few. SQLite's are free to keep, and slow to open again."""
    if connection.vendor != "sqlite" or connection.errors_occurred:
        connection.close()
