"""The labelled pages through REST with default settings, beside other OCR engines."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean

from benchmarks.frame.batches import newcomer
from benchmarks.frame.pages import HELD_OUT, Scan, labelled, mean_f1
from benchmarks.frame.run import Run
from benchmarks.frame.serving import serving
from benchmarks.frame.table import Row
from benchmarks.ocr.readers import Pass, library, scanwright, tesseract

# Each peer's name, and the least ratio of pages per second, and lead in F1, over it.
PEERS = (("RapidOCR", 3, 0), ("faster-paddle small", 3, 0), ("Tesseract", 1.5, 15))


def ours(scans: list[Scan]) -> tuple[Pass, Pass, list[Pass]]:
    """The scans as one batch, the same batch again, and each scan by itself."""
    with serving() as server:
        api, other = newcomer(server), newcomer(server, "other")
        first, again = scanwright(api, scans), scanwright(api, scans)
        return first, again, [scanwright(other, [scan]) for scan in scans]


def rows(run: Run) -> Iterator[Row]:
    scans = labelled(run.folder("pages"))
    own, *others = run.side_by_side(
        partial(ours, scans),
        partial(library, "rapidocr", scans),
        partial(library, "faster-paddle", scans),
        partial(tesseract, scans),
    )
    first, again, alone = zip(*own, strict=True)
    rapid = others[0]

    def scores(passes: list[Pass], half: slice) -> list[float]:
        return [mean_f1(scans[half], one.texts[half]) for one in passes]

    for (peer, ratio, _), passes in zip(PEERS, others, strict=True):
        speeds = ([one.pages_per_second for one in side] for side in (first, passes))
        what = f"OCR of {len(scans)} pages through REST"
        yield Row(what, "pages/s", next(speeds), peer, next(speeds), at_least=ratio)
    for which, half in ("all those pages", slice(None)), ("the held-out half", HELD_OUT):
        for (peer, _, lead), passes in zip(PEERS, others, strict=True):
            mine, its = scores(first, half), scores(passes, half)
            leads = [a - b for a, b in zip(mine, its, strict=True)]
            notes = f"{fmean(mine):.2f} against {fmean(its):.2f}"
            yield Row(f"Lead in F1 on {which}", "points", leads, peer, at_least=lead, notes=notes)
    waits = [fmean(one.seconds for one in passes) for passes in alone]
    theirs = [one.seconds / len(scans) for one in rapid]
    yield Row("One page alone, submit to result", "s", waits, "RapidOCR", theirs, at_most=1 / 3)
    peaks = ([one.megabytes for one in side] for side in (first, rapid))
    yield Row("Peak memory", "MB", next(peaks), "RapidOCR", next(peaks), at_most=0.6)
    times = ([one.seconds for one in side] for side in (again, first))
    yield Row("The same batch again", "s", next(times), "the first time", next(times), at_most=0.05)
