"""Scores receipt fields against labelled receipts, and times extraction and merging.

    python -m benchmarks.fields FOLDER [--half first|second] [--cache DIR] [--errors]

FOLDER holds pictures, each beside a NAME.fields.json with `company`, `date`, `total` and `address`.
"""

import argparse
import json
import re
import time
from contextlib import suppress
from datetime import datetime
from functools import cache
from pathlib import Path
from tempfile import gettempdir

from ocr.fields.catalogue import load
from ocr.fields.extraction import extract
from ocr.fields.merging import merge
from ocr.fields.values import ExtractedFile
from ocr.formats.limits import Limits
from ocr.formats.opening import open_document
from ocr.page import PageContent
from ocr.recognition.paddle import PaddleEngine

KEYS = ("company", "date", "total", "address")
HALVES = {"all": slice(None), "first": slice(0, None, 2), "second": slice(1, None, 2)}
LIMITS = Limits(pages=1, pixels=10**8, expanded_size=0, files=0, text_length=0)
# The labels give dates as printed. They are read here without the code that is being scored.
DATE_FORMATS = (
    *("%d %m %Y", "%d %m %y", "%d %b %Y", "%d %b %y", "%d %B %Y", "%b %d %Y", "%B %d %Y"),
    *("%Y %m %d", "%m %d %Y", "%m %d %y", "%Y%m%d", "%d%m%Y", "%d%b%Y", "%d%b%y"),
)


@cache
def engine() -> PaddleEngine:
    return PaddleEngine(models="", cache=Path(gettempdir(), "scanwright-models"), cores=1)


def read(picture: Path, store: Path | None) -> PageContent:
    stored = store and store / f"{picture.stem}.json"
    if stored and stored.exists():
        return PageContent.model_validate_json(stored.read_bytes())
    with picture.open("rb") as file, open_document(file, limits=LIMITS) as source:
        page = source.read(1, engine())
    if stored:
        stored.parent.mkdir(parents=True, exist_ok=True)
        stored.write_text(page.model_dump_json(), "utf-8")
    return page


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


def score(pages: dict[Path, PageContent], errors: bool) -> None:
    types = load()
    right = dict.fromkeys(KEYS, 0)
    for picture, page in pages.items():
        truth = json.loads(picture.with_suffix(".fields.json").read_bytes())
        fields = extract([page], "receipt", types)[0].fields
        for key in KEYS:
            found = fields[key].value if key in fields else ""
            if plain(key, found) == plain(key, truth.get(key, "")):
                right[key] += 1
            elif errors:
                print(f"{picture.name} {key}: {found!r}, labelled {truth.get(key)!r}")
    for key, count in right.items():
        print(f"{key}: {count} of {len(pages)}")
    print(f"company, date and total: {sum(right[key] for key in KEYS[:3]) / 3 / len(pages):.1%}")
    detected = [extract([page], "auto", types)[0].doc_type for page in pages.values()]
    print(f"detected as receipts: {detected.count('receipt')} of {len(pages)}")


def time_it(pages: list[PageContent]) -> None:
    types = load()
    start = time.process_time()
    found = [extract([page], "auto", types) for page in pages]
    print(f"extraction: {(time.process_time() - start) / len(pages) * 1000:.1f} ms of CPU a page")
    for count in (200, 2000):
        files = [
            ExtractedFile(file_id=str(n), name=str(n), extractions=found[n % len(found)])
            for n in range(count)
        ]
        start = time.process_time()
        merge(files, [], types)
        print(f"merging {count} files: {time.process_time() - start:.2f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=HALVES, default="all", help="alternate sorted names")
    parser.add_argument("--cache", type=Path, help="keeps recognised pages between runs")
    parser.add_argument("--errors", action="store_true", help="print each wrong value")
    options = parser.parse_args()
    pictures = [p for p in options.folder.glob("*.jpg") if p.with_suffix(".fields.json").exists()]
    pages = {p: read(p, options.cache) for p in sorted(pictures)[HALVES[options.half]]}
    score(pages, options.errors)
    time_it(list(pages.values()))


if __name__ == "__main__":
    main()
