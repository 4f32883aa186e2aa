"""Pages of made-up text, for benchmarks that need work for the server and no labels."""

from random import Random

from PIL import Image, ImageDraw

from tests.drawing import font

WORDS = (
    *("invoice", "delivery", "pallet", "received", "warehouse", "sample", "weight", "checked"),
    *("order", "returned", "storage", "carton", "label", "supplier", "batch", "quantity"),
    *("食品", "检验", "合格", "仓库", "数量", "日期", "供应商", "包装", "运输", "记录"),
)


def sentences(seed: int, count: int, words: int = 8) -> list[str]:
    random = Random(seed)
    return [
        f"{' '.join(random.choices(WORDS, k=words))} {random.randrange(10**6)}."
        for _ in range(count)
    ]


def sheet(seed: int, size: tuple[int, int] = (1240, 1754), lines: int = 30) -> Image.Image:
    """By default A4 at 150 dpi. No two seeds give the same page, so none is ever in the cache."""
    image, height = Image.new("L", size, "white"), size[0] // 50
    for row, line in enumerate(sentences(seed, lines)):
        ImageDraw.Draw(image).text((3 * height, 2 * height * (row + 1)), line, 0, font(height))
    return image
