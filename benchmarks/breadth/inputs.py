"""Files and requests of the usual size, or `scale` times that."""

import csv
from collections.abc import Iterator
from io import BytesIO, StringIO
from random import Random
from typing import Any

import docx
import xlsxwriter

from benchmarks.frame.drawn import sentences, sheet
from tests.drawing import encoded
from tests.ocr.formats.samples import typeset, zipped

ITEMS = ("铅", "酸价", "过氧化值", "山梨酸", "甜蜜素", "脱氢乙酸", "镉", "二氧化硫残留量")
COLUMNS = "抽样编号 抽样日期 标称生产企业名称 食品名称 分类 判定 不合格项目 检验值 标准值"


def files(scale: int) -> Iterator[tuple[str, bytes]]:
    """One of each type, under its description. No two have the same text."""
    for seed, kind in enumerate(("PNG", "JPEG", "WEBP", "BMP", "GIF")):
        yield f"a {kind} picture", encoded(sheet(seed, (800, 140 * scale), 3 * scale), kind=kind)
    for seed, kind in (100, "TIFF"), (200, "PDF"):
        pages = [sheet(seed + number, (800, 200), 4) for number in range(2 * scale)]
        yield f"a scanned {kind}", encoded(*pages, kind=kind, resolution=100)
    yield "a PDF with a text layer", typeset("\n\n".join(sentences(300, 300 * scale)))
    yield "a PDF with a long table", _table_pdf(100 * scale)
    yield "a DOCX", _word(200 * scale)
    yield "plain text", prose(scale).encode()
    yield "a ZIP", zipped({f"{n}.txt": "\n".join(sentences(n, 20)) for n in range(20 * scale)})


def prose(scale: int) -> str:
    return "\n\n".join(" ".join(sentences(-1 - n, 5, words=14)) for n in range(30 * scale))


def receipts(scale: int) -> dict[str, str]:
    return {
        f"receipt-{n}.txt": f"EXAMPLE STORE {n} LTD\nRECEIPT\nDate: {n % 28 + 1:02}/03/2024\n"
        + "".join(f"Carton {item}    1    {n + 1}.00\n" for item in range(10))
        + f"TOTAL    {10 * (n + 1)}.00\nCASH    {10 * (n + 1)}.00\nThank you"
        for n in range(20 * scale)
    }


def report(scale: int) -> dict[str, Any]:
    names = [*ITEMS, *(f"项目{number}" for number in range(len(ITEMS) * (scale - 1)))]
    items = [{"name": name, "result": "0.55g/kg", "limit": "≤0.25g/kg"} for name in names]
    return {"enterprise_name": "示例1食品有限公司", "food_name": "花生酥", "items": items}


def inspections(scale: int, kind: str) -> bytes:
    random, table = Random(kind), [COLUMNS.split()]
    for row in range(2000 * scale):
        date = f"{random.randint(2015, 2024)}-{random.randint(1, 12):02}-15"
        sample = [f"{kind}{row}", date, f"示例{row % 200}食品有限公司", "花生酥", "糕点"]
        table.append([*sample, "不合格", random.choice(ITEMS), "0.55g/kg", "≤0.25g/kg"])
    if kind == "CSV":
        csv.writer(text := StringIO()).writerows(table)
        return text.getvalue().encode()
    with xlsxwriter.Workbook(file := BytesIO()) as book:
        cells = book.add_worksheet()
        for number, row in enumerate(table):
            cells.write_row(number, 0, row)
    return file.getvalue()


def _table_pdf(rows: int) -> bytes:
    cells = "".join(f"[Pallet {n}], [{n % 9}], [{n}.50], [checked]," for n in range(rows))
    return typeset(f"#table(columns: 4, table.header[Item][Count][Price][State], {cells})")


def _word(paragraphs: int) -> bytes:
    document = docx.Document()
    for sentence in sentences(400, paragraphs):
        document.add_paragraph(sentence)
    for number, row in enumerate(document.add_table(paragraphs // 10, 3).rows):
        for cell in row.cells:
            cell.text = f"Carton {number}"
    document.save(file := BytesIO())
    return file.getvalue()
