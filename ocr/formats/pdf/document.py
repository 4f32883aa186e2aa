"""PDF files."""

from threading import RLock
from typing import BinaryIO

import pypdfium2 as pdfium
from PIL.Image import Image

from ocr.formats.limits import Limits
from ocr.formats.source import Source, decoding
from ocr.layout.arrange import arrange_scan
from ocr.page import PageContent
from ocr.recognition.engine import Engine

LOCK = RLock()


class PdfSource(Source):
    media_type = "application/pdf"

    def __init__(self, file: BinaryIO, password: str, limits: Limits) -> None:
        with LOCK, decoding():
            self._pdf = pdfium.PdfDocument(file, password)
            self._count = len(self._pdf)
        limits.check_pages(self._count)

    @property
    def page_count(self) -> int:
        return self._count

    def read(self, number: int, engine: Engine) -> PageContent:
        image = self.image(number)
        return arrange_scan(image, engine.recognise(image), number=number)

    def image(self, number: int) -> Image:
        with LOCK, decoding():
            page = self._pdf[number - 1]
            bitmap = page.render(scale=200 / 72)
            image: Image = bitmap.to_pil().convert("RGB")
            bitmap.close()
            page.close()
        return image

    def close(self) -> None:
        with LOCK:
            self._pdf.close()
