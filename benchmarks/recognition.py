"""The engine alone, on one core and on harder forms of the held-out pages.

It runs once: scores do not vary, and the time is CPU time.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BytesIO
from itertools import cycle
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory
from time import process_time
from unittest.mock import patch

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from benchmarks.frame.pages import HELD_OUT, Scan, f1, labelled
from benchmarks.frame.run import Run
from benchmarks.frame.table import Row
from ocr.recognition.cache import ModelCache
from ocr.recognition.engine import Engine
from ocr.recognition.paddle import PaddleEngine
from tests.drawing import font

Page = tuple[Image.Image, str]


def turned(degrees: float, image: Image.Image) -> Image.Image:
    return image.rotate(-degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")


def degraded(image: Image.Image) -> Image.Image:
    """As a poor photograph: blurred, unevenly lit, noisy and heavily compressed."""
    grey = image.convert("L").filter(ImageFilter.GaussianBlur(max(image.size) / 2000))
    light = np.linspace(0.55, 0.95, grey.width)
    noise = np.random.default_rng(0).normal(0, 6, (grey.height, grey.width))
    pixels = (np.asarray(grey) * light + noise).clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(file := BytesIO(), "JPEG", quality=35)
    return Image.open(file).copy()


CHANGES: dict[str, Callable[[Image.Image], Image.Image]] = {
    **{f"turned by {degrees}°": partial(turned, degrees) for degrees in (90, 180, 270)},
    **{f"skewed by {degrees}°": partial(turned, degrees) for degrees in (3, -6, 10)},
}

# Width, height, type size, and the grid on which lines stand, all in pixels.
SHEETS = {
    "5 pt print on A4": (2480, 3508, 21, (2480, 26)),
    "a 1080×15000 screenshot": (1080, 15000, 14, (1080, 120)),
    "a 9000×6000 drawing": (9000, 6000, 16, (1500, 700)),
}


def drawn(width: int, height: int, size: int, grid: tuple[int, int], words: list[str]) -> Page:
    """A sheet of small print under a large title."""
    image, supply, lines = Image.new("L", (width, height), "white"), cycle(words), ["Title 标题"]
    pen = ImageDraw.Draw(image)
    pen.text((40, 0), lines[0], "black", font(width // 30))
    for top in range(width // 15, height - 2 * size, grid[1]):
        for left in range(40, width, grid[0]):
            line = next(supply)
            while font(size).getlength(line) < min(grid[0] * 0.7, 40 * size):
                line += " " + next(supply)
            pen.text((left, top), line, "black", font(size))
            lines.append(line)
    return image, "\n".join(lines)


def changed(scans: list[Scan], change: Callable[[Image.Image], Image.Image]) -> Iterator[Page]:
    for scan in scans:
        with Image.open(scan.path) as image:
            yield change(image), scan.truth


def measure(engine: Engine, pages: Iterable[Page]) -> tuple[float, str]:
    """The mean F1, and a note of what it took."""
    scores, seconds = [], []
    for image, truth in pages:
        start = process_time()
        lines = engine.recognise(image).lines
        seconds.append(process_time() - start)
        scores.append(f1(truth, "\n".join(line.text for line in lines)))
    return fmean(scores), f"F1 {fmean(scores):.2f}, {fmean(seconds):.2f} s of CPU a page"


def load(bits: int | None = None) -> PaddleEngine:
    """With the weights that this CPU is given, or those of `bits`."""
    with TemporaryDirectory() as folder:
        bits = bits or ModelCache(Path(folder)).weight_bits()
        with patch.object(ModelCache, "weight_bits", return_value=bits):
            return PaddleEngine(models="", cache=Path(folder), cores=1)


def rows(run: Run) -> Iterator[Row]:
    scans, engine = labelled(run.folder("pages"))[HELD_OUT], load()
    upright = list(changed(scans, Image.Image.copy))
    usual, cost = measure(engine, upright)
    yield Row("F1 on upright pages", "", [usual], notes=cost)
    for name, change in CHANGES.items():
        score, cost = measure(engine, changed(scans, change))
        yield Row(f"F1 lost on pages {name}", "points", [usual - score], at_most=1, notes=cost)
    score, cost = measure(engine, changed(scans, degraded))
    yield Row("F1 lost on poor photographs", "points", [usual - score], notes=cost)
    words = re.findall(r"\w{1,12}", " ".join(scan.truth for scan in reversed(scans)))
    for name, sheet in SHEETS.items():
        score, cost = measure(engine, [drawn(*sheet, words)])
        yield Row(f"F1 on {name}", "", [score], notes=cost)
    exact, cost = measure(load(32), upright)
    yield Row("F1 lost to int8", "points", [exact - usual], "fp32", at_most=0.3, notes=cost)
    score, cost = measure(load(7), upright)
    yield Row(
        "F1 lost to 7-bit weights", "points", [exact - score], "fp32", at_most=0.3, notes=cost
    )
