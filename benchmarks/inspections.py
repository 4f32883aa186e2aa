"""How long imports take, and how long a report's facts take over what was imported.

    python -m benchmarks.inspections [--sheets 10] [--rows 100000] [--failed 0.3]

The sheets are generated from a seed. A quarter of all rows are of the category that is asked about.
"""

import argparse
import csv
import io
import os
import random
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from unittest import mock

import django
from django.core.management import call_command

HEADER = (
    "抽样编号 抽样日期 标称生产企业名称 被抽样单位名称 食品名称 分类 判定 不合格项目 检验值 标准值"
)
ITEMS = [f"项目{number}" for number in range(60)]


def write_sheet(path: Path, seed: int, rows: int, failed: float) -> None:
    draw = random.Random(seed)
    with path.open("w", encoding="utf-8", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(HEADER.split())
        for row in range(rows):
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
            sheet.writerow(sample + (failure if draw.random() < failed else ["合格"]))


@contextmanager
def timed(label: str) -> Iterator[None]:
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"{label}: {wall:.2f} s, {cpu:.2f} s of CPU", flush=True)


def time_import(path: Path) -> None:
    from reports.inspections import storing

    writes, store = [], storing.store

    def timed_store(*arguments):
        start = time.perf_counter()
        store(*arguments)
        writes.append(1000 * (time.perf_counter() - start))

    quiet = io.StringIO()
    with mock.patch.object(storing, "store", timed_store), redirect_stderr(quiet), timed(path.name):
        call_command("import", path, stdout=quiet)
    cuts = statistics.quantiles(writes, n=100)
    print(f"  one batch, with its preparation: median {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms")


def time_facts(business: str) -> None:
    from config.installation import account
    from reports.inspections import history
    from reports.inspections.archive import Archive

    with timed("facts for 8 items"):
        archive = Archive.of(account("admin").pk)
        risks = history.risk_history(archive, "花生酥", "大类0")
        history.related_cases(archive, ITEMS[:8], "花生酥", "大类0")
        own = history.business_history(archive, business, ITEMS[:8])
    matched = {str(risk.match): risk.failed.total + risk.passed.total for risk in risks}
    print(f"  samples matched: {matched}; of the business: {own.failed.total + own.passed.total}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sheets", type=int, default=10)
    parser.add_argument("--rows", type=int, default=100_000)
    parser.add_argument("--failed", type=float, default=0.3, help="the share of failed rows")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.setdefault("SCANWRIGHT_HOME", folder)
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        for seed in range(options.sheets):
            path = Path(folder, f"sheet-{seed + 1}.csv")
            write_sheet(path, seed, options.rows, options.failed)
            time_import(path)
        for _ in range(3):
            time_facts("示例20食品有限公司")


if __name__ == "__main__":
    main()
