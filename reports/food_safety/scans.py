"""Takes a help report's input from a scanned inspection report."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from uuid import UUID

from reports.document import Source
from reports.drafting.topic import parsed
from reports.food_safety.sample import NEEDED, FailedItem, Sample
from reports.inspections.items import fold
from reports.inspections.measures import compare
from tasks.events import BatchText, FieldValue, Problem, Record

DOC_TYPE = "inspection_report"
SCANNED_AS = {"enterprise_name": "sampled_business"}  # the other fields have the input's names
DETAILS = [name for name in Sample.model_fields if name != "items"]

TableRow = Mapping[str, FieldValue]


@dataclass(frozen=True)
class Scan:
    """What the scan and the user's input say together. It may still lack a needed value."""

    sample: Sample
    sources: Mapping[str, Source] = field(default_factory=dict)  # by the input's field names
    item_sources: tuple[Source, ...] = ()  # in the order of the items; empty if they were typed
    conflicts: Mapping[str, tuple[FieldValue, ...]] = field(default_factory=dict)
    item_conflicts: Mapping[str, tuple[FieldValue, ...]] = field(default_factory=dict)
    without_result: tuple[str, ...] = ()  # failed items whose result was not read
    doubtful: tuple[str, ...] = ()  # items not marked as failed, which may have failed
    producer_assumed: bool = False

    def require_complete(self) -> None:
        needed = {name: self.conflicts[name] for name in NEEDED if name in self.conflicts}
        for name, values in {**needed, **self.item_conflicts}.items():
            raise Problem(
                "conflicting_input",
                "The scans disagree on {field}: {values}. Ask for a new report with it in "
                "input, or settle the conflict in the batch and retry.",
                field=name,
                values="; ".join(f"{v.value} ({v.file}, p. {v.page})" for v in values),
            )
        if self.without_result:
            raise Problem(
                "missing_input",
                "The scan gives no result for the failed items {items}. Ask for a new report "
                "with items in input, or correct the batch and retry.",
                items=", ".join(self.without_result),
            )
        if missing := self.sample.missing():
            raise Problem(
                "missing_input",
                "The scanned inspection report gives no value for {fields}. Ask for a new report "
                "with it in input, or correct the batch and retry.",
                fields=", ".join(missing),
            )


def read_scan(batch: BatchText, batch_id: UUID, given: Sample) -> Scan:
    """Fill the blanks of `given` from the batch's inspection report.

    Where the batch holds several, `given.report_number` chooses one.
    """
    record = _choose(batch, given)
    if record is None:
        return Scan(given)
    blanks = {name: SCANNED_AS.get(name, name) for name in DETAILS if not getattr(given, name)}
    conflicts = {
        name: record.conflicts[key] for name, key in blanks.items() if key in record.conflicts
    }
    found = {name: record.fields[key] for name, key in blanks.items() if key in record.fields}
    unnamed = "enterprise_name" in blanks.keys() - found.keys() - conflicts.keys()
    if assumed := unnamed and "producer" in record.fields:
        found["enterprise_name"] = record.fields["producer"]
    scan = Scan(
        sample=parsed(Sample, {name: each.value for name, each in found.items()} | given.given()),
        sources={name: _source(batch_id, [each]) for name, each in found.items()},
        conflicts=conflicts,
        producer_assumed=assumed,
    )
    return scan if given.items else _with_items(scan, record, batch_id)


def _choose(batch: BatchText, given: Sample) -> Record | None:
    records = [record for record in batch.records if record.doc_type == DOC_TYPE]
    named = [
        r for r in records if fold(_cell(r.fields, "report_number")) == fold(given.report_number)
    ]
    if given.report_number and len(named) == 1:
        return named[0]
    if len(records) == 1:
        return records[0]
    if not given.missing():
        return None
    if records:
        raise Problem(
            "several_reports",
            "The batch holds {count} inspection reports: {reports}. Ask for a new report, and "
            "choose one with report_number in input.",
            count=len(records),
            reports="; ".join(map(_named, records)),
        )
    raise Problem(
        "missing_input",
        "The batch holds no inspection report to take {fields} from. Read the scans with "
        "doc_type inspection_report, or give the values in input.",
        fields=", ".join(given.missing()),
    )


def _named(record: Record) -> str:
    files = ", ".join(dict.fromkeys(each.file for each in record.fields.values()))
    return f"{_cell(record.fields, 'report_number')} ({files})".strip()


def _with_items(scan: Scan, record: Record, batch_id: UUID) -> Scan:
    failed = [row for row in record.rows if _has_failed(row)]
    usable = [row for row in failed if _cell(row, "item") and _cell(row, "result")]
    doubtful = (row for row in record.rows if _is_doubtful(row))
    return replace(
        scan,
        sample=scan.sample.model_copy(update={"items": tuple(map(_item, usable))}),
        item_sources=tuple(_source(batch_id, row.values()) for row in usable),
        item_conflicts=dict(_item_conflicts(record)),
        without_result=tuple(_cell(row, "item") or "?" for row in failed if row not in usable),
        doubtful=tuple(_cell(row, "item") for row in doubtful),
    )


def _item_conflicts(record: Record) -> Iterator[tuple[str, tuple[FieldValue, ...]]]:
    """Cells in conflict, except in rows that passed whatever those hold."""
    for number, row in enumerate(record.rows, start=1):
        for key in ("verdict", "result", "limit", "unit"):
            rivals = record.conflicts.get(f"rows.{number}.{key}")
            if rivals and _cell(row, "verdict") != "pass":
                yield f"items ({_cell(row, 'item')}, {key})", rivals


def _has_failed(row: TableRow) -> bool:
    """The laboratory's verdict decides. Where none was read, the figures do."""
    verdict = _cell(row, "verdict")
    return verdict == "fail" or (verdict != "pass" and _figures_fail(row) is True)


def _is_doubtful(row: TableRow) -> bool:
    if _cell(row, "verdict") == "pass":
        return _figures_fail(row) is True
    return not _has_failed(row) and _figures_fail(row) is None


def _figures_fail(row: TableRow) -> bool | None:
    """None where they cannot be compared."""
    result, limit, unit, item = (_cell(row, key) for key in ("result", "limit", "unit", "item"))
    assessment = compare(result, limit, unit, item=item)
    return None if assessment.reason else assessment.fails


def _item(row: TableRow) -> FailedItem:
    cells = {key: _cell(row, key) for key in ("result", "limit", "unit")}
    return parsed(FailedItem, {"name": _cell(row, "item"), **cells})


def _cell(row: TableRow, key: str) -> str:
    return row[key].value.strip() if key in row else ""


def _source(batch_id: UUID, values: Iterable[FieldValue]) -> Source:
    first = next(iter(values))
    return Source(batch_id=batch_id, file=first.file, pages=(first.page,))
