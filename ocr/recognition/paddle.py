"""PP-OCR models on ONNX Runtime."""

from hashlib import sha256
from itertools import chain
from pathlib import Path
from typing import ClassVar

import cv2
import numpy as np
from PIL.Image import Image, Transpose

from ocr.page import Line
from ocr.recognition import boxes
from ocr.recognition.cache import ModelCache
from ocr.recognition.cores import Cores
from ocr.recognition.detector import Detector
from ocr.recognition.engine import Recognition
from ocr.recognition.finder import find_lines
from ocr.recognition.models import characters, dictionaries, locate
from ocr.recognition.orientation import page_angle
from ocr.recognition.reader import Reader, Reading
from ocr.recognition.runtime import Array, Device, Network, require

REVISION = 1  # raise it when the same models would give another result
LEAST_CONFIDENCE = 0.5
STRAY = 0.75  # a line read with less confidence may run against the rest of the page
TALL = 1.5
UNDO = {1: Transpose.ROTATE_90, 2: Transpose.ROTATE_180, 3: Transpose.ROTATE_270}


class PaddleEngine:
    """Construction loads the models, and the first one on a machine rewrites them into `cache`."""

    remote: ClassVar[bool] = False

    def __init__(self, *, models: str, cache: Path, cores: int, device: Device = "cpu") -> None:
        require(device)
        cv2.setNumThreads(0)  # its own pool would compete with ours for the same cores
        sources, store = locate(models), ModelCache(cache)
        bits = store.weight_bits() if device == "cpu" else 32
        detector = store.rewritten(sources.detector, "detector", bits)
        recogniser = store.rewritten(sources.recogniser, "recogniser", bits)
        network = Network(recogniser, device)
        embedded = characters(network.metadata.get("character", ""))
        self._cores = Cores(cores)
        self._detector = Detector(Network(detector, device), self._cores)
        self._reader = Reader(network, chain([embedded], dictionaries(sources.recogniser)))
        identity = (REVISION, detector.name, recogniser.name, self._reader.characters)
        self.fingerprint = "paddle-" + sha256(repr(identity).encode()).hexdigest()[:16]

    def recognise(self, image: Image) -> Recognition:
        with self._cores.occupied():
            found = find_lines(image, self._detector)
            angle = page_angle(image, found, self._reader)
            if quarters := round(angle / 90) % 4:
                found = self._find_upright(image, quarters)
            # The longest go first, so that no core is left alone with one at the end.
            level = sorted((boxes.facing(b, angle) for b in found), key=boxes.length, reverse=True)
            readings = self._cores.map(lambda box: self._read(image, box), level)
        lines = tuple(_line(r, image) for r in readings if r.confidence >= LEAST_CONFIDENCE)
        return Recognition(lines, round(angle, 1) % 360 if lines else 0.0)

    def _find_upright(self, image: Image, quarters: int) -> list[Array]:
        """The detector was trained on upright pages, and joins or drops lines on turned ones."""
        upright = image.transpose(UNDO[quarters])
        clockwise = np.linalg.matrix_power([[0, 1], [-1, 0]], quarters)
        before, after = np.divide(upright.size, 2), np.divide(image.size, 2)
        return [(box - before) @ clockwise + after for box in find_lines(upright, self._detector)]

    def _read(self, image: Image, box: Array) -> Reading:
        """Read a box the way that the page runs, unless it clearly reads better another way."""
        glance = self._reader.glance(image, box)
        if boxes.height(box) >= TALL * boxes.length(box):
            turns = (
                [1, 3] if boxes.height(box) >= 2.5 * boxes.length(box) or not glance.sure else []
            )
        else:
            turns = [2] if glance.confidence < STRAY else []
        for quarters in turns:
            other = self._reader.glance(image, boxes.turned(box, quarters))
            if other.confidence >= STRAY and _worth(other) > _worth(glance):
                glance = other
        return self._reader.confirm(image, glance)


def _worth(reading: Reading) -> float:
    return (reading.confidence - LEAST_CONFIDENCE) * len(reading.text)


def _line(reading: Reading, image: Image) -> Line:
    corners = np.clip(reading.box, 0, image.size).round(1)
    return Line(text=reading.text, box=corners.tolist(), confidence=round(reading.confidence, 4))
