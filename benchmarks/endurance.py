"""Whether memory keeps growing as the server reads page after page. It runs once."""

from collections.abc import Iterator
from random import Random

from benchmarks.frame.batches import Uploads, newcomer, read
from benchmarks.frame.drawn import sheet
from benchmarks.frame.memory import Peak, megabytes
from benchmarks.frame.run import Run
from benchmarks.frame.serving import serving
from benchmarks.frame.table import Row
from tests.drawing import encoded

EARLY, LATE, BATCH = 200, 2000, 20
KINDS = ("PNG", "JPEG", "PDF", "TIFF")


def batch(first: int) -> Uploads:
    """From slips to A4 at 300 dpi, hardly two of one size. Few lines, to keep the run short."""
    files = []
    for seed in range(first, first + BATCH):
        random = Random(seed)
        width = round(400 * 6.2 ** random.random())
        image = sheet(seed, (width, round(width * random.uniform(0.3, 1.5))), random.randint(1, 5))
        files.append(("files", (str(seed), encoded(image, kind=random.choice(KINDS)))))
    return files


def rows(run: Run) -> Iterator[Row]:
    held, peaks = [], []
    with serving() as server:
        api, pid = newcomer(server), server.process.pid
        for start, end in (0, EARLY), (EARLY, LATE):
            with Peak(pid) as peak:
                for first in range(start, end, BATCH):
                    read(api, files=batch(first))
            held.append(megabytes(pid))
            peaks.append(peak.megabytes)
    what, notes = f"Memory after {LATE:,} pages", f"peaks {peaks[1]:.0f} and {peaks[0]:.0f} MB"
    yield Row(what, "MB", held[1:], f"after {EARLY}", held[:1], at_most=1.1, notes=notes)
