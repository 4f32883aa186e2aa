"""What the kernel tells others about tasks and steps: copies, since a change takes an event."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Any, TypeVar
from uuid import UUID

from tasks.errors import Failure
from tasks.plans import Value

V = TypeVar("V", bound=Value)


class Status(StrEnum):
    PENDING = "pending"
    PROCESSING = "processing"
    RETRYING = "retrying"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"

    @property
    def ended(self) -> bool:
        return self in (Status.COMPLETED, Status.FAILED, Status.CANCELLED)


@dataclass(frozen=True, kw_only=True)
class TaskSnapshot:
    id: UUID
    kind: str
    title: str
    status: Status
    partial: bool
    done: int
    total: int
    result: dict[str, Any] | None
    error: Failure | None
    input_tokens: int
    output_tokens: int
    input_task_id: UUID | None
    created_at: datetime
    started_at: datetime | None
    completed_at: datetime | None


@dataclass(frozen=True, kw_only=True)
class Outcome:
    """Where one branch stands. One that fell back is completed, and still has its error."""

    key: str
    label: str
    status: Status
    error: Failure | None
    stored: Any

    def value(self, kind: type[V]) -> V:
        """The output of a completed branch."""
        return kind.model_validate(self.stored)
