"""How long a large sheet takes to import, and a report over a million rows, on a real server.

The sheets are generated from a seed. A quarter of all rows are of the category that is asked about.
"""

import csv
import io
import random
from collections.abc import Iterator
from functools import partial

from benchmarks.frame.run import Run, seconds
from benchmarks.frame.serving import serving
from benchmarks.frame.table import Row
from tests.server import Client

SHEETS, ROWS, FAILED_SHARE = 10, 100_000, 0.3
HEADER = (
    "抽样编号 抽样日期 标称生产企业名称 被抽样单位名称 食品名称 分类 判定 不合格项目 检验值 标准值"
)
ITEMS = [f"项目{number}" for number in range(60)]
SAMPLE = {
    "enterprise_name": "示例20食品有限公司",
    "food_name": "花生酥",
    "food_category": "大类0",
    "items": [{"name": name, "result": "0.55g/kg", "limit": "≤250mg/kg"} for name in ITEMS[:8]],
}


def sheet(seed: int) -> bytes:
    draw, text = random.Random(seed), io.StringIO()
    writer = csv.writer(text)
    writer.writerow(HEADER.split())
    for row in range(ROWS):
        category = 0 if draw.random() < 0.25 else draw.randrange(1, 30)
        kind = draw.randrange(5)
        food = "花生酥" if (category, kind) == (0, 0) else f"食品{category}之{kind}"
        sample = [
            f"S{seed}-{row}",
            f"{draw.randint(2015, 2024)}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}",
            f"示例{int(draw.paretovariate(0.3)) % 20_000}食品有限公司",
            f"示例{draw.randrange(50_000)}超市",
            f"{draw.randrange(300)}牌{food}",
            f"大类{category}-->细类{category}之{kind}",
        ]
        item = ITEMS[int(draw.expovariate(0.12)) % len(ITEMS)]
        failure = ["不合格", item, f"{draw.uniform(0.3, 9):.3f}g/kg", "≤250mg/kg"]
        writer.writerow(sample + (failure if draw.random() < FAILED_SHARE else ["合格"]))
    return text.getvalue().encode()


def upload(api: Client, content: bytes) -> None:
    task = api.wait(api.post("/inspections/imports", files={"file": ("sheet.csv", content)}))
    if task["error"] or task["result"]["imported"] != ROWS:
        raise RuntimeError(f"The import ended as {task}.")


def report(api: Client) -> None:
    if error := api.wait(api.post("/reports", json={"input": SAMPLE}))["error"]:
        raise RuntimeError(error)


def rows(run: Run) -> Iterator[Row]:
    with serving() as server:
        imports = [seconds(partial(upload, server.api, sheet(seed))) for seed in range(SHEETS)]
        notes = f"{SHEETS} sheets in turn, into one archive"
        yield Row(f"Importing a CSV file of {ROWS:,} rows", "s", imports, at_most=30, notes=notes)
        yield Row(
            f"A help report over {SHEETS * ROWS:,} rows",
            "s",
            run.repeat(lambda: seconds(partial(report, server.api))),
            at_most=1,
            notes="From request to completion, with 8 items and the built-in writer",
        )
