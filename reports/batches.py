"""Reading the OCR batch that a summary or a report has waited for."""

from uuid import UUID

from tasks import bus
from tasks.events import BatchText, Problem


def read(owner_id: int, batch_id: UUID) -> BatchText:
    if batch := bus.output(owner_id, batch_id, BatchText):
        return batch
    raise Problem("batch_reopened", "The batch is being read again. Retry this once it has ended.")
