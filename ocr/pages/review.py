"""One page of one file of a batch, with what was read from it. No other page is loaded."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from ocr.contents import Contents, File
from ocr.fields.values import Entry
from ocr.models import Page
from ocr.page import PageContent
from ocr.pages import findings, phrases
from ocr.pages.slots import Sheet, Slot
from tasks.events import Failure

FILES_AROUND = 50  # so many on each side of the chosen file are listed


@dataclass
class Review:
    """With no file asked for, it opens where the first doubt is."""

    contents: Contents
    file: int | None = None
    name: str = ""
    page: int | None = None
    view: str = ""
    q: str = ""

    @cached_property
    def _findings(self) -> findings.Findings:
        return findings.of(self.contents)

    @property
    def doubts(self) -> list[tuple[str, Entry]]:
        return self._findings.doubts

    @cached_property
    def _asked(self) -> File | None:
        files = self.contents.files
        by_id = (file for file in files if file.document.pk == self.file)
        by_name = (file for file in files if file.document.name == self.name)
        return next(by_id, None) or next(by_name, None)

    @cached_property
    def chosen(self) -> File:
        read = self.contents.read_files
        first_doubt = self.doubts[0][1].place.file_id if self.doubts else None
        doubtful = (file for file in read if str(file.document.pk) == first_doubt)
        return self._asked or next(doubtful, (read or self.contents.files)[0])

    @property
    def file_id(self) -> str:
        return str(self.chosen.document.pk)

    @cached_property
    def number(self) -> int:
        asked = (self.page or 1) if self._asked or not self.doubts else self.doubts[0][1].page
        return min(asked, self.chosen.document.page_count or 1)

    @property
    def address(self) -> str:
        """Holds the view still while other files finish. Until one has, the first to do so wins."""
        if not (self._asked or self.chosen.is_read):
            return "?"
        return f"?file={self.file_id}&page={self.number}&view={self.view}"

    @property
    def listed_files(self) -> list[tuple[File, int]]:
        """Each with its number of doubts."""
        counts = Counter(entry.place.file_id for _, entry in self.doubts)
        at = self.contents.files.index(self.chosen)
        near = self.contents.files[max(at - FILES_AROUND, 0) : at + FILES_AROUND + 1]
        return [(file, counts[str(file.document.pk)]) for file in near]

    @cached_property
    def content(self) -> PageContent | None:
        if self.failure:
            return None
        pages = Page.objects.filter(reading=self.chosen.document.reading_id, number=self.number)
        return next((page.content for page in pages), None)

    @property
    def failure(self) -> Failure | None:
        return self.chosen.error or self.chosen.unread_pages.get(self.number)

    @property
    def has_scan(self) -> bool:
        return self.chosen.document.media_type.startswith(("image/", "application/pdf"))

    @cached_property
    def phrases(self) -> list[phrases.Phrase]:
        return list(phrases.of(self.content, self.q)) if self.content else []

    @cached_property
    def sheets(self) -> list[Sheet]:
        records = self._findings.by_page.get((self.file_id, self.number), ())
        sheets = (Sheet(record, self.file_id, self.number) for record in records)
        return [sheet for sheet in sheets if sheet.fields or sheet.rows]

    @cached_property
    def to_check(self) -> list[Slot]:
        found = (slot for sheet in self.sheets for slot in sheet.to_check())
        return sorted(found, key=lambda slot: not slot.rivals)

    @cached_property
    def doubts_elsewhere(self) -> list[tuple[str, Entry]]:
        """From the next one on, so that following the first of them visits them all."""
        shown = {slot.id for slot in self.to_check}
        at = next((i for i, (slot, _) in enumerate(self.doubts) if slot in shown), 0)
        return [each for each in self.doubts[at:] + self.doubts[:at] if each[0] not in shown]

    @property
    def tab(self) -> str:
        return self.view or ("fields" if self.sheets else "text")
