"""A scanned PDF to a searchable one, beside OCRmyPDF. Both are scored on the PDF that they give."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import perf_counter

import pypdfium2
from PIL import Image

from benchmarks.frame import peers
from benchmarks.frame.batches import newcomer, read, uploads
from benchmarks.frame.pages import HELD_OUT, Scan, labelled, mean_f1
from benchmarks.frame.run import Run, seconds
from benchmarks.frame.serving import serving
from benchmarks.frame.table import Row
from tests.drawing import encoded

DPI, A4_HEIGHT = 300, 3508


def scanned(scans: list[Scan]) -> bytes:
    """As a scanner writes it: one JPEG a page, as long as A4 at 300 dpi."""
    pages = []
    for scan in scans:
        with Image.open(scan.path) as image:
            size = [side * A4_HEIGHT // max(image.size) for side in image.size]
            pages.append(image.convert("RGB").resize(size, Image.Resampling.LANCZOS))
    return encoded(*pages, kind="PDF", resolution=DPI, quality=85)


def scanwright(source: Path) -> tuple[float, bytes]:
    with serving() as server:
        api, start = newcomer(server), perf_counter()
        batch_id = read(api, files=uploads([source]))["task"]["id"]
        export = api.get(f"/ocr/batches/{batch_id}/export?format=pdf").raise_for_status()
        return perf_counter() - start, export.content


def ocrmypdf(source: Path) -> tuple[float, bytes]:
    """Without PDF/A conversion and image optimisation, which Scanwright does not do either."""
    peers.program("tesseract")
    python, target = peers.environment("ocrmypdf", "ocrmypdf==17.13.0"), source.with_stem("out")
    options = ["-l", "chi_sim+eng", "--output-type", "pdf", "--optimize", "0", "--quiet"]
    command = [python, "-m", "ocrmypdf", *options, source, target]
    return seconds(lambda: subprocess.run(command, check=True)), target.read_bytes()


def score(scans: list[Scan], pdf: bytes) -> float:
    with pypdfium2.PdfDocument(pdf) as document:
        return mean_f1(scans, [page.get_textpage().get_text_bounded() for page in document])


def rows(run: Run) -> Iterator[Row]:
    scans = labelled(run.folder("pages"))[HELD_OUT]
    with TemporaryDirectory() as folder:
        (source := Path(folder, "scan.pdf")).write_bytes(scanned(scans))
        sides = run.side_by_side(partial(scanwright, source), partial(ocrmypdf, source))
    ours, theirs = ([len(scans) / took for took, _ in side] for side in sides)
    what = f"A scanned PDF of {len(scans)} pages at {DPI} dpi to a searchable one"
    yield Row(what, "pages/s", ours, "OCRmyPDF", theirs, at_least=1)
    ours, theirs = ([score(scans, pdf) for _, pdf in side] for side in sides)
    notes = f"{fmean(ours):.2f} against {fmean(theirs):.2f}"
    leads = [a - b for a, b in zip(ours, theirs, strict=True)]
    yield Row("Lead in F1 of its text", "points", leads, "OCRmyPDF", at_least=0, notes=notes)
