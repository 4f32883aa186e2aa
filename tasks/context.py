"""The task that the current thread works on, for logs."""

from contextvars import ContextVar
from uuid import UUID

current_task: ContextVar[UUID | None] = ContextVar("current_task", default=None)
