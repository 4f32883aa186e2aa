"""Finds the documents in a file's pages, and their fields."""

from collections.abc import Sequence

from ocr.fields.catalogue import AUTO, GENERAL, Catalogue, named
from ocr.fields.values import Extraction
from ocr.page import PageContent


def extract(
    pages: Sequence[PageContent], doc_type: str, types: Catalogue
) -> tuple[Extraction, ...]:
    key = GENERAL if doc_type == AUTO else doc_type
    named(key, types)
    return (Extraction(doc_type=key, pages=tuple(page.number for page in pages)),)
