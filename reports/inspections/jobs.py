"""The steps of an import, and what it answers.

ReadFile ─▶ StoreChunk, one per chunk ─▶ Tally          Erase, once the task is deleted
"""

from uuid import UUID

from tasks.events import Job, Pool, Value

KIND = "import"


class RejectedRow(Value, frozen=True):
    sheet: str  # empty for a CSV file
    row: int
    code: str
    reason: str


class ImportResult(Value, frozen=True):
    """Counts are of records: one per failed item, and one per passed sample."""

    imported: int
    duplicates: int  # repeated in the file, or already held by another import
    flagged: int  # of the file's records, those with a value to check
    rejected: tuple[RejectedRow, ...]  # the first few hundred
    rejected_total: int


class _LongJob(Job, frozen=True):
    pool = Pool.FILES

    def deadline(self) -> float:
        return 3600


class _TakesTurns(Job, frozen=True):
    """One at a time for each owner, which leaves the pool's other threads to other work."""

    pool = Pool.FILES

    def exclusive_key(self) -> str:
        return "inspections"


class ReadFile(_LongJob, frozen=True):
    kind = "inspections.read"

    path: str


class StoreChunk(_TakesTurns, frozen=True):
    kind = "inspections.store"

    path: str


class Tally(_TakesTurns, _LongJob, frozen=True):
    """Taking turns, the second of two imports of one file sees that the first has completed."""

    kind = "inspections.tally"

    read: ImportResult  # as if no other import existed


class Erase(_LongJob, frozen=True):
    kind = "inspections.erase"

    import_task_id: UUID
