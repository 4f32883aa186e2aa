"""A batch as CSV and XLSX: a row per document, and values that Excel leaves as they are."""

import codecs
import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import BinaryIO

from django.utils.translation import gettext as _

from ocr import resources
from ocr.contents import Contents, File
from ocr.exports.describing import remarks, troubles
from ocr.fields.values import Group, MergedRecord
from ocr.layout.continuation import joined_tables

Cell = str | Decimal
Row = dict[str, Cell]

CELL_LENGTH = 32_767  # Excel's limit
_FIRST, _LAST = ("file", "status", "doc_type"), ("remarks", "text")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_MANGLED = re.compile(r"0\d+|\d{12,}|\d+[eE]\d+")  # Excel would drop zeros or digits


def write_csv(contents: Contents, out: BinaryIO) -> None:
    writer = csv.writer(codecs.getwriter("utf-8-sig")(out))  # Excel needs the mark for Chinese
    writer.writerows(map(_inert, row) for row in _grid(list(_documents(contents))))


def write_xlsx(contents: Contents, out: BinaryIO) -> None:
    from xlsxwriter import Workbook

    sheets = {
        "Documents": _grid(list(_documents(contents))),
        "Rows": _grid(list(_record_rows(contents))),
        "Tables": list(_tables(contents)),
    }
    with Workbook(out, {"constant_memory": True}) as book:
        as_text, bold = book.add_format({"num_format": "@"}), book.add_format({"bold": True})
        amount = book.add_format({"num_format": "0.00"})
        for name, rows in sheets.items():
            if len(rows) == 1:
                continue
            sheet = book.add_worksheet(name)
            sheet.set_column(0, max(map(len, rows)), 22)
            sheet.freeze_panes(1, 0)
            for y, row in enumerate(rows):
                for x, cell in enumerate(row):
                    if isinstance(cell, Decimal):
                        sheet.write_number(y, x, cell, amount)
                    elif cell:
                        sheet.write_string(y, x, _fitted(cell), as_text if y else bold)


def _documents(contents: Contents) -> Iterator[Row]:
    """In the order of the batch. A file that gave no record still has its row."""
    files = {str(file.document.pk): file for file in contents.files}
    starting_in, merged = defaultdict(list), set()
    for record in contents.records:
        starting_in[record.documents[0].file_id].append(record)
        merged |= {place.file_id for place in record.documents}
    for file_id, file in files.items():
        for record in starting_in[file_id]:
            members = [files[i] for i in dict.fromkeys(p.file_id for p in record.documents)]
            row = _about(members, record.doc_type, remarks(record))
            yield _values(record, record) | row | {"text": _text(contents, record, files)}
        if file_id not in merged:
            yield _about([file], "general" if file.is_read else "", []) | {
                "text": contents.text(file)
            }


def _about(files: list[File], doc_type: str, notes: list[str]) -> Row:
    return {
        "file": "; ".join(file.document.name for file in files),
        "status": files[0].status,
        "doc_type": doc_type,
        "remarks": "\n".join([*(t for file in files for t in troubles(file)), *notes]),
    }


def _text(contents: Contents, record: MergedRecord, files: dict[str, File]) -> str:
    parts = []
    for place in record.documents:
        file = files[place.file_id]
        extractions, texts = file.document.stored_extractions, contents.texts(file)
        numbers = extractions[place.extraction]["pages"] if extractions[1:] else texts
        parts += [texts.get(number, "") for number in numbers]
    return "\n\n".join(filter(None, parts))


def _values(record: MergedRecord, group: Group) -> Row:
    doc_type = resources.document_types().get(record.doc_type)
    columns = (doc_type.fields if group is record else doc_type.columns) if doc_type else {}
    amounts = {key for key, column in columns.items() if column.kind == "amount"}
    return {
        key + "_" * (key in _FIRST + _LAST): Decimal(e.value) if key in amounts else e.value
        for key, e in group.fields.items()
    }


def _record_rows(contents: Contents) -> Iterator[Row]:
    names = {str(file.document.pk): file.document.name for file in contents.files}
    for record in contents.records:
        for row in record.rows:
            yield {"file": names[row.place.file_id], "doc_type": record.doc_type} | _values(
                record, row
            )


def _tables(contents: Contents) -> Iterator[list[Cell]]:
    yield ["file", "table", "page"]
    for file in contents.read_files:
        for index, table in enumerate(joined_tables(contents.pages(file)), start=1):
            for page, row in table:
                yield [file.document.name, str(index), str(page), *(cell.text for cell in row)]


def _grid(rows: list[Row]) -> list[list[Cell]]:
    keys = dict.fromkeys(key for row in rows for key in row)
    header = sorted(keys, key=lambda key: (key not in _FIRST) + (key in _LAST))
    return [list(header), *([row.get(key, "") for key in header] for row in rows)]


def _fitted(text: str) -> str:
    note = _("… [cut to fit a cell: the text export has it all]")
    return text if len(text) <= CELL_LENGTH else text[: CELL_LENGTH - len(note)] + note


def _inert(cell: Cell) -> str:
    """CSV has no types: an apostrophe keeps a formula text, and a tab keeps a code so."""
    if isinstance(cell, Decimal):
        return str(cell)
    if _MANGLED.fullmatch(cell):
        return "\t" + cell
    return _fitted("'" + cell if _FORMULA.match(cell) else cell)
