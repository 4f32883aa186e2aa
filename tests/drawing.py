"""Draws sample pages, so that tests need no outside data."""

from functools import cache
from importlib.resources import files
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

FONT = files("noto_cjk_sans_otc") / "NotoSansCJK-Regular.ttc"
SIMPLIFIED_CHINESE = 2


@cache
def font(size):
    return ImageFont.truetype(str(FONT), size, index=SIMPLIFIED_CHINESE)


def page(*lines, size=28, width=640):
    """A white page just tall enough for the lines."""
    image = Image.new("RGB", (width, size * 2 * (len(lines) + 1)), "white")
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((size, size * (2 * row + 1)), line, "black", font(size))
    return image


def encoded(*images, kind="PNG", **options):
    """The bytes of a file that holds the images, one per page or frame."""
    first, *rest = images
    if rest:
        options |= {"save_all": True, "append_images": rest}
    first.save(buffer := BytesIO(), kind, **options)
    return buffer.getvalue()
