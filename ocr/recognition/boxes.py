"""Geometry of boxes: arrays of four corners, clockwise from the start of the text."""

import math

import numpy as np

from ocr.recognition.runtime import Array


def length(box: Array) -> float:
    return math.dist(box[0], box[1])


def height(box: Array) -> float:
    return math.dist(box[0], box[3])


def direction(box: Array) -> float:
    """Degrees clockwise from level at which the text runs."""
    across, down = box[1] - box[0]
    return math.degrees(math.atan2(down, across))


def turned(box: Array, quarters: int) -> Array:
    """The same box around text that is turned further clockwise."""
    return np.roll(box, -quarters, axis=0)


def facing(box: Array, angle: float) -> Array:
    """The same box, starting at the corner from which it runs most nearly at `angle`."""
    return turned(box, round((angle - direction(box)) / 90))
