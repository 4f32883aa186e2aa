"""PP-OCR models on ONNX Runtime."""

import subprocess
import sys
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import ClassVar

import cv2
import numpy as np
from PIL.Image import Image

from ocr.page import Line
from ocr.recognition.engine import Recognition
from ocr.recognition.runtime import Array, Device, Network

MEAN = np.float32([0.485, 0.456, 0.406]) * 255
DEVIATION = np.float32([0.229, 0.224, 0.225]) * 255


class PaddleEngine:
    remote: ClassVar[bool] = False

    def __init__(self, *, models: str, cache: Path, cores: int, device: Device = "cpu") -> None:
        folder = Path(str(distribution("rapidocr").locate_file("rapidocr/models")))
        source = folder / "PP-OCRv6_rec_small.onnx"
        self.fingerprint = sha256(source.read_bytes()).hexdigest()[:16]
        rewritten = cache / f"{self.fingerprint}.onnx"
        if not rewritten.exists():
            cache.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=cache) as scratch:
                draft = Path(scratch, rewritten.name)
                command = [sys.executable, "-m", "ocr.recognition.rewrite", source, draft]
                subprocess.run(command, check=True)
                draft.replace(rewritten)
        cv2.setNumThreads(0)
        self._detector = Network(folder / "PP-OCRv6_det_small.onnx")
        self._recogniser = Network(rewritten)
        self._characters = ["", *self._recogniser.metadata["character"].splitlines(), " "]

    def recognise(self, image: Image) -> Recognition:
        pixels = cv2.cvtColor(np.asarray(image.convert("RGB")), cv2.COLOR_RGB2BGR)
        boxes = self._detect(pixels)
        longest = sorted(boxes, key=lambda box: -max(_sides(box)))[:4]
        turns = (1, 3) if sum(h > w for w, h in map(_sides, longest)) > len(longest) / 2 else (0, 2)
        turn = max(
            turns,
            key=lambda t: sum(self._read(pixels, np.roll(b, -t, 0)).confidence for b in longest),
        )
        lines = (self._read(pixels, np.roll(box, -turn, 0)) for box in boxes)
        return Recognition(tuple(line for line in lines if line.confidence >= 0.5), 90.0 * turn)

    def _detect(self, pixels: Array) -> list[Array]:
        size = np.array(pixels.shape[1::-1])
        shrunk = np.maximum(np.round(size * min(2, (8e5 / size.prod()) ** 0.5) / 32), 1) * 32
        small = cv2.resize(pixels, shrunk.astype(int), interpolation=cv2.INTER_AREA)
        heat = self._detector(((small - MEAN) / DEVIATION).transpose(2, 0, 1)[None])[0][0, 0]
        contours, _ = cv2.findContours(np.uint8(heat > 0.2), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        boxes = []
        for contour in contours:
            centre, (w, h), angle = cv2.minAreaRect(contour)
            if min(w, h) < 3:
                continue
            margin = 1.4 * w * h / (w + h)
            box = cv2.boxPoints((centre, (w + margin, h + margin), angle)) * size / shrunk
            start = (np.roll(box, -1, 0) - box)[:, 0] / np.tile(_sides(box), 2)
            boxes.append(np.roll(box, -start.argmax(), 0).astype(np.float32))
        return boxes

    def _read(self, pixels: Array, box: Array) -> Line:
        w, h = (max(1, round(side)) for side in _sides(box))
        matrix = cv2.getAffineTransform(box[:3], np.float32([[0, 0], [w, 0], [w, h]]))
        strip = cv2.warpAffine(pixels, matrix, (w, h), borderMode=cv2.BORDER_REPLICATE)
        strip = cv2.resize(strip, (max(16, round(48 * w / h)), 48))
        odds = self._recogniser((np.float32(strip) / 127.5 - 1).transpose(2, 0, 1)[None])[0][0]
        best = odds.argmax(axis=1)
        kept = (best != 0) & (np.diff(best, prepend=0) != 0)
        text = "".join(self._characters[index] for index in best[kept]).strip()
        confidence = float(odds[kept, best[kept]].mean()) if text else 0.0
        return Line(text=text, box=box.tolist(), confidence=confidence)


def _sides(box: Array) -> tuple[float, float]:
    return float(np.hypot(*(box[1] - box[0]))), float(np.hypot(*(box[3] - box[0])))
