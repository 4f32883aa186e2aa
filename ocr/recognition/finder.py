"""Finds the lines of a page: an overview first, then closer looks where small print may be."""

import math
from collections.abc import Iterator

import cv2
import numpy as np
from PIL.Image import Image

from ocr.recognition import boxes
from ocr.recognition.detector import Detector, outlines
from ocr.recognition.runtime import Array

OVERVIEW_PIXELS = 800_000
OVERVIEW_SIDE = 640  # a long, narrow image keeps this much of its width
MOST_ENLARGED = 1.5
ZOOM = 2.0  # from one look to the next
CLOSE_ENOUGH = 0.75  # at this scale the network sees any print that the image itself resolves
THIN = 11  # a box lower than this, in the network's pixels, may hold part of a line, or two lines

CELL = 8  # the side, in the image's pixels, of the squares in which strokes are counted
CONTRAST = 48
STROKE_PIXELS = 5
WORD_CELLS = 4


def find_lines(image: Image, detector: Detector) -> list[Array]:
    scale = _overview_scale(*image.size)
    found = _look(image, detector, np.ones(_shape(image, scale), np.uint8), [])
    if scale >= CLOSE_ENOUGH:
        return found
    strokes = _strokes(image)
    while scale < CLOSE_ENOUGH:
        thin = [box for box in found if _thickness(box) * scale < THIN]
        found = [box for box in found if _thickness(box) * scale >= THIN]
        doubtful = _paint(_unexplained(strokes, found), thin, 1 / CELL, 1)
        if not doubtful.any():
            break
        scale = min(scale * ZOOM, 1)
        around = cv2.dilate(doubtful, np.ones((7, 7), np.uint8))
        wanted = cv2.resize(around, _shape(image, scale)[::-1], interpolation=cv2.INTER_NEAREST)
        found += _look(image, detector, wanted, found)
    return found


def _overview_scale(width: int, height: int) -> float:
    whole = min(math.sqrt(OVERVIEW_PIXELS / (width * height)), MOST_ENLARGED)
    return max(whole, min(OVERVIEW_SIDE / min(width, height), 1))


def _shape(image: Image, scale: float) -> tuple[int, int]:
    return math.ceil(image.height * scale), math.ceil(image.width * scale)


def _look(image: Image, detector: Detector, wanted: Array, known: list[Array]) -> list[Array]:
    """The lines in the wanted parts, other than those already known."""
    scales = np.divide(wanted.shape[::-1], image.size)
    heat = _paint(detector.heat(image, wanted), known, scales, 0)
    return [box / scales for box in outlines(heat)]


def _thickness(box: Array) -> float:
    return min(boxes.length(box), boxes.height(box))


def _paint(mask: Array, found: list[Array], scale: float | Array, value: int) -> Array:
    for box in found:
        cv2.fillConvexPoly(mask, (box * scale).astype(np.int32), value)
    return mask


def _strokes(image: Image) -> Array:
    """Marks the cells that have sharp edges both ways, as print has and a ruled line has not."""
    return np.vstack(list(_stroke_bands(image)))


def _stroke_bands(image: Image) -> Iterator[Array]:
    for top in range(0, image.height, 32 * CELL):
        band = image.crop((0, top, image.width, min(top + 32 * CELL, image.height)))
        grey = np.asarray(band.convert("L"))
        below, beside = 2 + -band.height % CELL, 2 + -band.width % CELL
        grey = cv2.copyMakeBorder(grey, 0, below, 0, beside, cv2.BORDER_REPLICATE)
        across, down = (_edges(grey[:-2, :-2], moved) for moved in (grey[:-2, 2:], grey[2:, :-2]))
        yield (np.minimum(across, down) >= STROKE_PIXELS).view(np.uint8)


def _edges(grey: Array, moved: Array) -> Array:
    """How many pixels of each cell differ sharply between the two."""
    sharp = cv2.threshold(cv2.absdiff(grey, moved), CONTRAST, CELL * CELL, cv2.THRESH_BINARY)[1]
    return cv2.resize(sharp, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)


def _unexplained(strokes: Array, found: list[Array]) -> Array:
    """The rows and columns of strokes that are as long as a word, and lie outside every line."""
    lines = cv2.dilate(
        _paint(np.zeros_like(strokes), found, 1 / CELL, 1), np.ones((3, 3), np.uint8)
    )
    rest, word = strokes & ~lines, np.ones((1, WORD_CELLS), np.uint8)
    return cv2.morphologyEx(rest, cv2.MORPH_OPEN, word) | cv2.morphologyEx(
        rest, cv2.MORPH_OPEN, word.T
    )
