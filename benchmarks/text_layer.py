"""PDFs with a text layer, through REST from submitting to the end of the task."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from benchmarks.frame.batches import newcomer, read
from benchmarks.frame.drawn import sentences
from benchmarks.frame.run import Run, seconds
from benchmarks.frame.serving import serving
from benchmarks.frame.table import Row
from tests.ocr.formats.samples import typeset
from tests.server import Client

LINES = 40

_seeds = count()


def document(pages: int) -> bytes:
    sheets = (" \\\n".join(sentences(next(_seeds), LINES)) for _ in range(pages))
    return typeset("\n#pagebreak()\n".join(sheets))


def speed(api: Client, pages: int) -> float:
    return pages / seconds(partial(read, api, files={"files": document(pages)}))


def rows(run: Run) -> Iterator[Row]:
    with serving() as server:
        api = newcomer(server)
        for pages in (100, 1000):
            what = f"A text-layer PDF of {pages:,} pages, {LINES} lines each"
            yield Row(what, "pages/s", run.repeat(partial(speed, api, pages)), at_least=50)
