"""The records that count: those that a completed import holds.

The kernel is asked each time, so a cancelled or deleted import stops counting in the same instant,
however long its rows take to erase.
"""

from dataclasses import dataclass
from typing import Self

from django.db.models import Exists, OuterRef, Q, QuerySet

from reports.inspections.models import Import, Record, Source
from tasks import bus
from tasks.events import Status


@dataclass(frozen=True)
class Archive:
    owner_id: int
    newest: int  # the last completed import; one that starts later is in neither field
    unfinished: tuple[int, ...]

    @classmethod
    def of(cls, owner_id: int) -> Self:
        imports = dict(Import.objects.filter(owner=owner_id).values_list("task_id", "pk"))
        tasks = bus.snapshots(owner_id, list(imports)).values()
        completed = {imports[task.id] for task in tasks if task.status is Status.COMPLETED}
        newest = max(completed, default=0)
        unfinished = (pk for pk in imports.values() if pk < newest and pk not in completed)
        return cls(owner_id, newest, tuple(unfinished))

    def records(self) -> QuerySet[Record]:
        return Record.objects.filter(self.counts(), owner=self.owner_id)

    def counts(self, path: str = "") -> Q:
        """Whether one of the owner's records counts. `path` leads to it from another model."""
        held = self.sources().filter(record=OuterRef(f"{path}pk"))
        return self._completed(f"{path}origin") | Q(Exists(held))

    def sources(self) -> QuerySet[Source]:
        """To be narrowed to some of the owner's records."""
        return Source.objects.filter(self._completed("upload_id"))

    def _completed(self, field: str) -> Q:
        return Q(**{f"{field}__lte": self.newest}) & ~Q(**{f"{field}__in": self.unfinished})
