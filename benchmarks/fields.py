"""Scores receipt fields against labelled receipts, and times extraction and merging.

The data set `receipts` holds pictures, each beside a NAME.fields.json with `company`, `date`,
`total` and `address`. It is halved by sorted name, alternating.
"""

import json
import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from statistics import fmean

from benchmarks.frame.batches import newcomer, read, uploads
from benchmarks.frame.run import Run
from benchmarks.frame.serving import serving
from benchmarks.frame.table import Row
from ocr.fields.catalogue import load
from ocr.fields.extraction import extract
from ocr.fields.merging import merge
from ocr.fields.values import ExtractedFile
from ocr.page import PageContent

TARGETS = {"company": None, "date": 95, "total": 95, "address": None}
HALVES = {"first": slice(0, None, 2), "second": slice(1, None, 2)}
# The labels give dates as printed. They are read here without the code that is being scored.
DATE_FORMATS = (
    *("%d %m %Y", "%d %m %y", "%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
    *("%Y %m %d", "%m %d %Y", "%m %d %y", "%Y%m%d", "%d%m%Y", "%d%b%Y", "%d%b%y"),
)


def plain(key: str, text: str) -> str:
    """A value without its letter case, spaces and punctuation."""
    if key == "date":
        for form in DATE_FORMATS:
            with suppress(ValueError):
                words = " ".join(re.findall(r"\w+", text))
                return datetime.strptime(words, form).date().isoformat()  # noqa: DTZ007
    if key == "total" and (number := re.search(r"\d*\.?\d+", text.replace(",", ""))):
        return f"{float(number[0]):.2f}"
    return re.sub(r"[\W_]", "", text).casefold()


def is_right(key: str, picture: Path, file: dict) -> bool:
    label = json.loads(picture.with_suffix(".fields.json").read_bytes()).get(key, "")
    return plain(key, file["fields"].get(key, {}).get("value", "")) == plain(key, label)


def accuracy(half: str, pairs: list[tuple[Path, dict]]) -> Iterator[Row]:
    shares = []
    for key, target in TARGETS.items():
        wrong = [picture.stem for picture, file in pairs if not is_right(key, picture, file)]
        shares.append(100 - 100 * len(wrong) / len(pairs))
        what = f"Receipt `{key}`, {half} half ({len(pairs)})"
        yield Row(what, "%", shares[-1:], at_least=target, notes=", ".join(wrong))
    what = f"Mean of `company`, `date` and `total`, {half} half"
    yield Row(what, "%", [fmean(shares[:3])], at_least=90)


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def speed(run: Run, pages: list[PageContent]) -> Iterator[Row]:
    types = load()

    def extract_all() -> list:
        return [extract([page], "auto", types) for page in pages]

    found, times = extract_all(), run.repeat(partial(cpu_seconds, extract_all))
    yield Row("Finding a receipt's fields", "ms of CPU", [1000 * t / len(pages) for t in times])
    for count in (200, 2000):
        files = [
            ExtractedFile(file_id=str(n), name=str(n), extractions=found[n % len(found)])
            for n in range(count)
        ]
        times = run.repeat(partial(cpu_seconds, partial(merge, files, [], types)))
        yield Row(f"Merging {count:,} receipts", "s of CPU", times)


def rows(run: Run) -> Iterator[Row]:
    pictures = sorted(run.folder("receipts").glob("*.jpg"))
    with serving() as server:
        api = newcomer(server)
        batch_id = read(api, files=uploads(pictures))["task"]["id"]
        files = api.get(f"/ocr/batches/{batch_id}").raise_for_status().json()["files"]
    for half, part in HALVES.items():
        yield from accuracy(half, list(zip(pictures, files, strict=True))[part])
    yield from speed(run, [PageContent.model_validate(file["pages"][0]) for file in files])
