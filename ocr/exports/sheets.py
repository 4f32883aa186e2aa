"""A batch as rows and columns, whichever kind of file they are written to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from decimal import Decimal

from ocr import resources
from ocr.contents import Contents, File
from ocr.exports.describing import remarks, troubles
from ocr.fields.catalogue import GENERAL
from ocr.fields.values import Group, MergedRecord
from ocr.layout.continuation import joined_tables

Cell = str | Decimal
Row = dict[str, Cell]
Sheet = list[list[Cell]]  # the first row is the header

_FIRST = ("file", "position", "status", "error", "doc_type")
_LAST = ("remarks", "url", "text")
_FIGURE = re.compile(r"-?\d{1,13}\.\d\d")  # Excel keeps 15 digits of a number


def documents(contents: Contents) -> Sheet:
    """A row for each document, in the order of the batch. A file that failed has its row too."""
    return _grid(_documents(contents))


def record_rows(contents: Contents) -> Sheet:
    """The rows of each document's own table, such as an invoice's items."""
    files = _by_id(contents)
    return _grid(
        _source([files[row.place.file_id]]) | {"doc_type": record.doc_type} | _values(record, row)
        for record in contents.records
        for row in record.rows
    )


def tables(contents: Contents) -> Sheet:
    """Every table, as it is printed."""
    rows: Sheet = [["file", "position", "table", "page"]]
    for file in contents.read_files:
        source = list(_source([file]).values())
        for index, table in enumerate(joined_tables(contents.pages(file)), start=1):
            rows += ([*source, str(index), str(n), *(c.text for c in row)] for n, row in table)
    return rows


def _documents(contents: Contents) -> Iterator[Row]:
    files, starting_in = _by_id(contents), defaultdict(list)
    for record in contents.records:
        starting_in[record.documents[0].file_id].append(record)
    for file_id, file in files.items():
        if not file.is_read:
            yield _about([file], "", []) | {"text": ""}
        for record in starting_in[file_id]:
            members = [files[i] for i in dict.fromkeys(p.file_id for p in record.documents)]
            row = _about(members, record.doc_type, remarks(record))
            yield _values(record, record) | row | {"text": _text(contents, record, files)}


def _by_id(contents: Contents) -> dict[str, File]:
    return {str(file.document.pk): file for file in contents.files}


def _source(files: list[File]) -> Row:
    return {
        "file": "; ".join(dict.fromkeys(file.document.name for file in files)),
        "position": "; ".join(dict.fromkeys(str(file.document.position + 1) for file in files)),
    }


def _about(files: list[File], doc_type: str, notes: list[str]) -> Row:
    return _source(files) | {
        "status": files[0].status,
        "error": files[0].error.code if files[0].error else "",
        "doc_type": doc_type,
        "remarks": "\n".join([*(t for file in files for t in troubles(file)), *notes]),
        "url": "\n".join(dict.fromkeys(filter(None, (f.document.url for f in files)))),
    }


def _text(contents: Contents, record: MergedRecord, files: Mapping[str, File]) -> str:
    """A file that was sent twice gives its text once."""
    parts: dict[tuple[int | None, int], str] = {}
    for place in record.documents:
        file = files[place.file_id]
        extractions, texts = file.document.stored_extractions, contents.texts(file)
        numbers = extractions[place.extraction]["pages"] if len(extractions) > 1 else texts
        parts |= {(file.document.reading_id, n): texts.get(n, "") for n in numbers}
    return "\n\n".join(filter(None, parts.values()))


def _values(record: MergedRecord, group: Group) -> Row:
    types = resources.document_types()
    doc_type = types.get(record.doc_type, types[GENERAL])
    columns = doc_type.fields if group is record else doc_type.columns
    row: Row = {}
    for key, entry in group.fields.items():
        is_sum = key in columns and columns[key].kind == "amount" and _FIGURE.fullmatch(entry.value)
        row[key + "_" * (key in _FIRST + _LAST)] = Decimal(entry.value) if is_sum else entry.value
    return row


def _grid(rows: Iterable[Row]) -> Sheet:
    rows = list(rows)
    keys = dict.fromkeys(key for row in rows for key in row)
    header = sorted(keys, key=lambda key: (key not in _FIRST) + (key in _LAST))
    return [list(header), *([row.get(key, "") for key in header] for row in rows)]
