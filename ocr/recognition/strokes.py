"""A coarse map of where an image has print, made without the detector and at full resolution."""

from collections.abc import Iterator

import cv2
import numpy as np
from PIL.Image import Image

from ocr.recognition.runtime import Array

CELL = 8  # the side of the square of pixels that one cell of the map stands for
CONTRAST = 48
SHARP_PIXELS = 5
WORD_CELLS = 4


def stroke_map(image: Image) -> Array:
    """Mark the cells that have sharp edges both ways, as print has and a ruled line has not."""
    return np.vstack(list(_bands(image)))


def words(strokes: Array) -> Array:
    """Keep the rows and columns of marks that are as long as a word, and so drop specks."""
    row = np.ones((1, WORD_CELLS), np.uint8)
    level, standing = (cv2.morphologyEx(strokes, cv2.MORPH_OPEN, run) for run in (row, row.T))
    return cv2.max(level, standing)


def _bands(image: Image) -> Iterator[Array]:
    for top in range(0, image.height, 32 * CELL):
        band = image.crop((0, top, image.width, min(top + 32 * CELL, image.height))).convert("L")
        below, beside = 2 + -band.height % CELL, 2 + -band.width % CELL
        grey = cv2.copyMakeBorder(np.asarray(band), 0, below, 0, beside, cv2.BORDER_REPLICATE)
        across, down = (_edges(grey[:-2, :-2], moved) for moved in (grey[:-2, 2:], grey[2:, :-2]))
        yield (np.minimum(across, down) >= SHARP_PIXELS).view(np.uint8)


def _edges(grey: Array, moved: Array) -> Array:
    """How many pixels of each cell differ sharply between the two."""
    sharp = cv2.threshold(cv2.absdiff(grey, moved), CONTRAST, CELL * CELL, cv2.THRESH_BINARY)[1]
    return cv2.resize(sharp, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA)
