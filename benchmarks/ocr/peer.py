"""Runs in a peer's own environment: `peer.py NAME IMAGE...` prints the seconds and the texts.

Loading the models and a first page are not timed, as they are not for the server.
"""

import json
import os
import sys
import time
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def rapidocr():
    from rapidocr import RapidOCR

    engine = RapidOCR()
    return lambda paths: ["\n".join(engine(path).txts or ()) for path in paths]


def faster_paddle():
    from faster_paddle import OcrEngine

    engine = OcrEngine(model_size="small")
    return lambda paths: [page["text"] for page in engine.ocr_batch([*map(Path.read_bytes, paths)])]


if __name__ == "__main__":
    read = {"rapidocr": rapidocr, "faster-paddle": faster_paddle}[sys.argv[1]]()
    images = [Path(argument) for argument in sys.argv[2:]]
    read(images[:1])
    start = time.perf_counter()
    texts = read(images)
    print(json.dumps({"seconds": time.perf_counter() - start, "texts": texts}))
