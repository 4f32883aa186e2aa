"""What a batch offers to fill a help report's form with."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from reports.food_safety.sample import Sample
from reports.food_safety.scans import DOC_TYPE, Scan, read_details, read_scan
from tasks import bus
from tasks.events import BatchText, FieldValue, Problem, TaskSnapshot

NOTHING = Scan(Sample())


@dataclass(frozen=True)
class Scanned:
    scan: Scan = NOTHING
    reports: tuple[Mapping[str, FieldValue], ...] = ()  # the fields of each, to choose by
    items_unsettled: bool = False

    @classmethod
    def of(cls, owner_id: int, batch: TaskSnapshot | None, report_number: str) -> Self:
        text = bus.output(owner_id, batch.id, BatchText) if batch else None
        if batch is None or text is None:
            return cls()
        reports = tuple(each.fields for each in text.records if each.doc_type == DOC_TYPE)
        chosen = Sample(report_number=report_number)
        with suppress(Problem):
            return cls(read_scan(text, batch.id, chosen), reports)
        with suppress(Problem):
            return cls(read_details(text, batch.id, chosen), reports, items_unsettled=True)
        return cls(reports=reports)  # none, or several and none chosen
