"""Pairs the labels on a page with the text that each one names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from ocr.fields.labels import Hit, Vocabulary, squeeze, vocabulary
from ocr.fields.schema import DocumentType, Field
from ocr.fields.sheet import Row, Sheet
from ocr.fields.spans import Span, between, join

UNKNOWN_LABEL = re.compile(r"[^\d:：]{1,16}[:：]")
MAX_LINES = 40


@dataclass(frozen=True, eq=False)
class Mark:
    """A label on the page."""

    hit: Hit
    span: Span
    row: int
    rest: list[Span]  # what follows it in its row, up to the next label


class Form:
    def __init__(self, sheet: Sheet, doc_type: DocumentType, skipped_rows: range) -> None:
        self.sheet = sheet
        self.marks: list[Mark] = []
        self._labelled: set[Span] = set()  # the spans that begin with a label
        self._sections = doc_type.sections
        labels = vocabulary(doc_type.labels)
        amounts = (field for field in doc_type.fields.values() if field.kind == "amount")
        self._of_amounts = vocabulary(tuple(label for each in amounts for label in each.labels))
        for index, row in enumerate(sheet.rows):
            if index not in skipped_rows:
                self._mark(index, row, labels)

    def beside(self, mark: Mark) -> list[Span]:
        """The text after a label: in its row, or else a little higher or lower."""
        if mark.rest:
            return mark.rest
        label = mark.span
        near = self.sheet.within(label.top - 0.45 * label.size, label.bottom + 0.45 * label.size)
        later = (span for span in near if span.left > label.right - label.size / 2)
        first = min(later, key=lambda span: span.left + span.top - label.top, default=None)
        return [first] if first and self._is_free(first, mark) else []

    def under(self, mark: Mark) -> list[Span]:
        lower = self.sheet.under(mark.span)
        return [lower] if lower and lower not in self._labelled else []

    def paragraph(self, mark: Mark, spans: list[Span], field: Field) -> list[Span]:
        """A text value without the next column's text, and with the lines that it wraps to."""
        lines = [_first_phrase(spans)]
        while len(lines) < MAX_LINES and (lower := self._next_line(mark, lines, field)):
            lines.append(lower)
        # In a ruled cell the label is level with the middle of its value.
        while len(lines) < MAX_LINES and self._hangs_low(mark, lines):
            upper = self.sheet.over(lines[0])
            if not (upper and _aligned(upper, lines[0]) and self._is_free(upper, mark)):
                break
            lines.insert(0, upper)
        return lines

    def section(self, mark: Mark) -> str | None:
        """The section whose caption is beside or over the label, or else the one in its turn."""
        label = mark.span
        near = self.sheet.within(label.top - 5 * label.size, label.bottom + 3 * label.size)
        captions = [
            (distance, key)
            for span in near
            for key, names in self._sections.items()
            if squeeze(span.text) in vocabulary(names).labels
            if (distance := _distance(span, label)) < 4 * label.size
        ]
        alike = [other for other in self.marks if other.hit.label == mark.hit.label]
        if captions or len(alike) != len(self._sections):
            return min(captions)[1] if captions else None
        alike.sort(key=lambda other: other.span.left / 4 + other.span.top)
        return list(self._sections)[alike.index(mark)]

    def _mark(self, index: int, row: Row, labels: Vocabulary) -> None:
        text, starts, offset = self.sheet.texts[index], {}, 0
        for span in row:
            starts[offset] = span
            offset += len(span.text) + 1
        hits = list(self._real(labels.find(text), text, starts))
        for hit, end in zip(hits, [*(hit.start for hit in hits), len(text)][1:], strict=True):
            rest = between(row, hit.end, end)
            self.marks.append(Mark(hit, join(between(row, hit.start, hit.end)), index, rest))
            self._labelled.update(
                span for at, span in starts.items() if hit.start - 1 <= at < hit.end
            )

    def _real(self, hits: Iterator[Hit], text: str, starts: dict[int, Span]) -> Iterator[Hit]:
        """Leave out words that only look like labels."""
        last = None
        for hit in hits:
            if hit.label.isascii():
                runs_on = len(hit.label) > 4 and hit.label in self._of_amounts.labels  # "Totalwith"
                real = (
                    hit.opens
                    and (hit.closes or runs_on)
                    and not (last and self._qualifies(last, hit, text))
                )
            else:  # Chinese has no spaces, and recognition may drop the gap after a label
                stray = hit.start - 1 in starts and (hit.colon or not text[hit.start - 1].isalpha())
                first = hit.start in starts or stray
                spaced = hit.opens and hit.closes and text[hit.start - 1].isspace()
                real = first or spaced or (hit.colon and (hit.opens or len(hit.label) > 3))
            if real:
                yield (last := hit)

    def _qualifies(self, last: Hit, hit: Hit, text: str) -> bool:
        """In `Total incl. tax 9.00` the amount is the total's."""
        gap = text[last.end : hit.start]
        return last.label in self._of_amounts.labels and not re.search(r"\d(?![\d.]*\s?%)", gap)

    def _next_line(self, mark: Mark, lines: list[Span], field: Field) -> Span | None:
        last = lines[-1]
        lower = self.sheet.under(last if len(lines) > 1 else join([mark.span, last]))
        if not (lower and _aligned(lower, lines[0])):
            full = last.right > self.sheet.right - 2 * last.size and len(last.text) > 12
            flush = lower and abs(lower.left - mark.span.left) < last.size
            if not (lower and flush and full and field.wraps) or UNKNOWN_LABEL.match(lower.text):
                lower = self.sheet.under(last)
                if not (lower and _aligned(lower, lines[0])):
                    return None
        after = self.sheet.under(lower)
        # A line that clings to the one after it opens the next cell.
        if after and after.top - lower.bottom + 0.3 * last.size < lower.top - last.bottom:
            return None
        return lower if self._is_free(lower, mark) else None

    def _hangs_low(self, mark: Mark, lines: list[Span]) -> bool:
        return join(lines).middle > mark.span.middle + 0.25 * lines[0].size

    def _is_free(self, span: Span, mark: Mark) -> bool:
        """It is no label, and no other label, known or not, stands before it."""
        label = mark.span
        level = self.sheet.within(span.top - 0.2 * span.size, span.bottom + 0.2 * span.size)
        return span not in self._labelled and not any(
            other is not span
            and other.right < span.left + span.size
            and other.shared_width(label) > 0
            and not label.top < other.middle < label.bottom
            for other in level
        )


def _first_phrase(spans: list[Span]) -> Span:
    phrase = spans[:1]
    for span in spans[1:]:
        apart = span.left - phrase[-1].right > span.size * (
            3 if len(span.text) == 1 == len(phrase[-1].text) else 1
        )
        if apart or UNKNOWN_LABEL.match(span.text):
            break
        phrase.append(span)
    return join(phrase)


def _aligned(one: Span, other: Span) -> bool:
    size = min(one.size, other.size)
    similar = max(one.size, other.size) < 1.6 * size
    return similar and (
        abs(one.left - other.left) < 1.5 * size or abs(one.centre - other.centre) < size / 2
    )


def _distance(caption: Span, label: Span) -> float:
    is_beside = caption.centre < label.left
    if not is_beside and (caption.top > label.top or caption.left > label.right):
        return float("inf")
    return max(-caption.shared_width(label), 0) + max(-caption.shared_height(label), 0)
