"""Measures the recognition engine alone, on one core: python -m benchmarks.recognition PAGES.

PAGES holds images, each with its true text in a .txt file of the same name. They are split in two,
alternately by name. Tune on one half, and use the other only to accept or reject a change.
"""

import argparse
import re
import resource
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from io import BytesIO
from itertools import cycle
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from ocr.recognition.engine import Engine
from ocr.recognition.paddle import PaddleEngine
from tests.drawing import font

Page = tuple[Image.Image, str]

CJK = r"\u3007\u3041-\u30fa\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U000323af"
TOKEN = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")


def f1(truth: str, text: str) -> float:
    """Compare bags of CJK characters and of other words, from 0 to 100."""
    wanted, found = (
        Counter(TOKEN.findall(unicodedata.normalize("NFKC", side).casefold()))
        for side in (truth, text)
    )
    size = wanted.total() + found.total()
    return 200 * (wanted & found).total() / size if size else 100.0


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
    "upright": Image.Image.copy,
    **{f"turned{degrees}": partial(turned, degrees) for degrees in (90, 180, 270)},
    **{f"skewed{degrees}": partial(turned, degrees) for degrees in (3, -6, 10)},
    "degraded": degraded,
}

# Width, height, type size, and the grid on which lines stand, all in pixels.
SHEETS = {
    "a4-5pt": (2480, 3508, 21, (2480, 26)),
    "screenshot": (1080, 15000, 14, (1080, 120)),
    "drawing": (9000, 6000, 16, (1500, 700)),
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


def scans(paths: list[Path], change: str) -> Iterator[Page]:
    for path in paths:
        with Image.open(path) as image:
            yield CHANGES[change](image), path.with_suffix(".txt").read_text("utf-8")


def report(engine: Engine, name: str, pages: Iterable[Page]) -> None:
    scores, seconds = [], []
    for image, truth in pages:
        start = time.process_time()
        lines = engine.recognise(image).lines
        seconds.append(time.process_time() - start)
        scores.append(f1(truth, "\n".join(line.text for line in lines)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"| {name} | {fmean(scores):.2f} | {fmean(seconds):.2f} | {peak} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", type=Path)
    parser.add_argument("--half", choices=["tuning", "held-out"], help="default: both")
    parser.add_argument("--cases", nargs="+", choices=[*CHANGES, *SHEETS], help="default: all")
    parser.add_argument("--models", default="", help="as SCANWRIGHT_OCR_MODELS")
    options = parser.parse_args()
    paths = sorted(path for path in options.pages.iterdir() if path.suffix in (".png", ".jpg"))
    halves = {"tuning": paths[::2], "held-out": paths[1::2]}
    with TemporaryDirectory() as cache:
        engine = PaddleEngine(models=options.models, cache=Path(cache), cores=1)
    print("| Pages | F1 | CPU seconds a page | Peak MB so far |\n|---|---|---|---|")
    for half in [options.half] if options.half else halves:
        text = " ".join(path.with_suffix(".txt").read_text("utf-8") for path in halves[half][::-1])
        words = re.findall(r"\w{1,12}", text)
        for case in options.cases or [*CHANGES, *SHEETS]:
            pages = [drawn(*SHEETS[case], words)] if case in SHEETS else scans(halves[half], case)
            report(engine, f"{half}, {case}", pages)


if __name__ == "__main__":
    main()
