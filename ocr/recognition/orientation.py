"""Decides which way a page's text runs."""

import numpy as np
from PIL.Image import Image

from ocr.recognition import boxes
from ocr.recognition.reader import Reader
from ocr.recognition.runtime import Array

LONG = 2.0  # a box this many times as long as it is high shows which way its text runs
SAMPLES, SAMPLE_LENGTH = 12, 6  # how many lines may be tried both ways, and for how many heights
CLEAR_LEAD = 0.6


def page_angle(image: Image, found: list[Array], reader: Reader) -> float:
    """Degrees clockwise from upright, from -45 to 315."""
    lengthwise = (box if _aspect(box) >= 1 else boxes.turned(box, 1) for box in found)
    lines = sorted((box for box in lengthwise if _aspect(box) >= LONG), key=_aspect, reverse=True)
    if not lines:
        return 0.0
    axis = _axis(lines)
    along = (boxes.facing(box, axis) for box in lines)
    samples = [_middle(box) for box in along if _aspect(box) >= LONG][:SAMPLES]
    return axis + 180 if _upside_down(image, samples, reader) else axis


def _aspect(box: Array) -> float:
    return boxes.length(box) / boxes.height(box)


def _axis(lines: list[Array]) -> float:
    """The median direction, from -45 to 135, with long lines counting for more."""
    directions = [(boxes.direction(box) + 45) % 180 - 45 for box in lines]
    weights = [_aspect(box) for box in lines]
    return float(np.quantile(directions, 0.5, weights=weights, method="inverted_cdf"))


def _middle(box: Array) -> Array:
    cut = (box[1] - box[0]) * max(1 - SAMPLE_LENGTH / _aspect(box), 0) / 2
    return box + np.outer([1, -1, -1, 1], cut)


def _upside_down(image: Image, samples: list[Array], reader: Reader) -> bool:
    lead = 0.0
    for box in samples:
        lead += reader.glance(image, boxes.turned(box, 2)).confidence
        lead -= reader.glance(image, box).confidence
        if abs(lead) >= CLEAR_LEAD:
            break
    return lead > 0.05
