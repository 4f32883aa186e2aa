"""A batch's records, indexed for review."""

import threading
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from cachetools import TTLCache, cached

from ocr.contents import Contents
from ocr.fields.values import Entry, MergedRecord
from ocr.pages import slots


@dataclass(frozen=True)
class Findings:
    by_page: Mapping[tuple[str, int], Sequence[MergedRecord]]  # by file id and page number
    doubts: list[tuple[str, Entry]]  # each slot's id, and where to look


def _version(contents: Contents) -> Hashable:
    """Corrections are only ever added, and a file that is read again has a new time."""
    files = tuple((file.document.pk, file.document.read_at) for file in contents.read_files)
    return contents.task.id, files, len(contents.corrections)


@cached(TTLCache(maxsize=4, ttl=300), key=_version, lock=threading.Lock())
def of(contents: Contents) -> Findings:
    """Kept for a while: merging hundreds of documents would slow every turn of a page."""
    files = (file.document.extracted for file in contents.read_files)
    extractions = {file.file_id: file.extractions for file in files}
    by_page = defaultdict(list)
    for record in contents.records:
        places = (
            (place.file_id, page)
            for place in record.documents
            for page in extractions[place.file_id][place.extraction].pages or [1]
        )
        for place in set(places):
            by_page[place].append(record)
    doubts = [doubt for record in contents.records for doubt in slots.doubts(record)]
    return Findings(dict(by_page), doubts)
