"""What every format prints, in reading order, with citations numbered."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from reports.document import Block, Document, Heading, Paragraph, Source, Table, sources_of
from reports.wording import Wording, spans

# XML, and so DOCX, cannot hold these.
UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Layout:
    document: Document
    say: Wording
    blocks: tuple[Block, ...]
    numbers: dict[Source, int]

    @classmethod
    def of(cls, document: Document) -> "Layout":
        say = Wording(document.language)
        blocks = tuple(_blocks(document, say))
        details = (Paragraph(text=each.text, sources=each.sources) for each in document.details)
        cited = sources_of([*details, *blocks])
        return cls(document, say, blocks, {source: n for n, source in enumerate(cited, start=1)})

    def citation(self, sources: Iterable[Source]) -> str:
        """The mark after a cited passage, such as `[1, 3–5]`; empty without sources."""
        numbers = spans(self.numbers[source] for source in sources)
        return f"[{', '.join(numbers)}]" if numbers else ""

    def describe(self, source: Source) -> str:
        parts = [source.file]
        if source.sheet:
            parts.append(self.say("source.sheet", sheet=source.sheet))
        for key, places in (("source.rows", source.rows), ("source.pages", source.pages)):
            if places:
                parts.append(self.say(key, count=len(places), list=self.say.ranges(places)))
        text = printable(self.say("comma").join(parts))
        return self.say("source.among", text=text, total=source.among) if source.among else text

    def references(self) -> list[tuple[str, str]]:
        """The mark and the description of each source, for the list at the end."""
        return [(self.citation([source]), self.describe(source)) for source in self.numbers]


def _blocks(document: Document, say: Wording) -> Iterator[Block]:
    yield from document.notices
    for number, section in enumerate(document.sections, start=1):
        yield Heading(level=1, text=say("numbered", number=say.numeral(number), text=section.title))
        yield from section.blocks


def column_shares(table: Table) -> list[float]:
    """Each column's share of the width: long text gets more room, but never starves a short one."""
    columns = zip(table.columns, *(row.cells for row in table.rows), strict=True)
    needs = [max(map(_width, cells)) + 4 for cells in columns]
    weights = [min(need, (16 * need) ** 0.5) for need in needs]
    return [weight / sum(weights) for weight in weights]


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)


def printable(text: str) -> str:
    return UNPRINTABLE.sub(" ", text)
