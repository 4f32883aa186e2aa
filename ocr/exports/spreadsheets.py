"""CSV and XLSX, with values that Excel neither runs nor alters."""

import codecs
import csv
import re
from decimal import Decimal
from typing import Any, BinaryIO

from django.utils.translation import gettext as _

from ocr.contents import Contents
from ocr.exports import sheets
from ocr.exports.sheets import Cell, Sheet
from ocr.layout.wording import units

CELL_LENGTH, SHEET_LENGTH = 32_767, 1_048_576  # Excel's limits
_WIDEST = 45  # characters
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
# Excel would drop zeros or digits from these, or make a date of them.
_MANGLED = re.compile(r"0\d+|\d{12,}|\d+[eE]\d+|\d{1,4}[-/]\d{1,4}")


def write_csv(contents: Contents, out: BinaryIO) -> None:
    writer = csv.writer(codecs.getwriter("utf-8-sig")(out))  # Excel needs the mark for Chinese
    writer.writerows(map(_inert, row) for row in sheets.documents(contents))


def write_xlsx(contents: Contents, out: BinaryIO) -> None:
    from xlsxwriter import Workbook

    parts = {"Documents": sheets.documents, "Rows": sheets.record_rows, "Tables": sheets.tables}
    with Workbook(out, {"constant_memory": True}) as book:
        for name, part in parts.items():
            header, *rows = part(contents)
            for index, start in enumerate(range(0, len(rows), SHEET_LENGTH - 1), start=1):
                title = f"{name} {index}" if start else name
                _add_sheet(book, title, [header, *rows[start : start + SHEET_LENGTH - 1]])


def _add_sheet(book: Any, name: str, rows: Sheet) -> None:
    as_text = book.add_format({"num_format": "@", "valign": "top"})
    amount, bold = (
        book.add_format({"num_format": "0.00", "valign": "top"}),
        book.add_format({"bold": True}),
    )
    sheet = book.add_worksheet(name)
    sheet.freeze_panes(1, 1)
    for x in range(max(map(len, rows))):
        longest = max(units(str(row[x])[:_WIDEST]) for row in rows if x < len(row))
        sheet.set_column(x, x, min(longest, _WIDEST) + 2)
    for y, row in enumerate(rows):
        sheet.set_row(y, 16)  # or a page of text would fill the screen
        for x, cell in enumerate(row):
            if isinstance(cell, Decimal):
                sheet.write_number(y, x, cell, amount)
            elif cell:
                sheet.write_string(y, x, _fitted(cell), as_text if y else bold)


def _fitted(text: str) -> str:
    wide = text.encode("utf-16-le")  # Excel counts a rare Chinese character or an emoji as two
    if len(wide) <= 2 * CELL_LENGTH:
        return text
    note = _("… [cut to fit a cell: the text export has it all]")
    return wide[: 2 * (CELL_LENGTH - len(note))].decode("utf-16-le", "ignore") + note


def _inert(cell: Cell) -> str:
    """CSV has no types: an apostrophe keeps a formula text, and a tab keeps a code so."""
    if isinstance(cell, Decimal):
        return str(cell)
    if _MANGLED.fullmatch(cell):
        return "\t" + cell
    return _fitted("'" + cell if _FORMULA.match(cell) else cell)
