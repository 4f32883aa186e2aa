"""A report as CommonMark with pipe tables."""

import re
from collections.abc import Iterable, Iterator

from reports.document import Block, Bullets, Chart, Heading, Paragraph, Passage, Source, Table
from reports.exports.layout import Layout, printable

LONGEST_BAR = 30
MARKUP = re.compile(
    r"""
    [\\`*_<|~&\#$]            # special anywhere
    | \[(?![\d–, ]+\]$)       # may open a link, unless it is a whole citation
    | ^[-+=>]                 # starts a list, a rule or a quotation
    """,
    re.VERBOSE,
)
NUMBERED = re.compile(r"^(\d+)([.)])(?=\s|$)")


def render(layout: Layout) -> bytes:
    return ("\n\n".join(_paragraphs(layout)) + "\n").encode()


def _paragraphs(layout: Layout) -> Iterator[str]:
    document, say = layout.document, layout.say
    yield f"# {_escaped(document.title)}"
    yield _line(document.subject)
    details = ([_escaped(each.label), _passage(each, layout)] for each in document.details)
    yield _table(["", ""], details)
    yield from (_block(block, layout) for block in layout.blocks)
    if layout.numbers:
        yield f"## {say('sources')}"
    for file, places in layout.references():
        yield _line(file)
        yield "\n".join(f"- {mark} {place}" for mark, place in places)


def _block(block: Block, layout: Layout) -> str:
    match block:
        case Heading():
            return f"{'#' * (block.level + 1)} {_escaped(block.text)}"
        case Paragraph(tone="warning"):
            return f"> **{_escaped(block.text)}**{_mark(block.sources, layout)}"
        case Paragraph():
            return ("> " if block.tone == "note" else "") + _passage(block, layout)
        case Bullets():
            return "\n".join(
                f"{f'{number}.' if block.numbered else '-'} {_passage(item, layout)}"
                for number, item in enumerate(block.items, start=1)
            )
        case Table():
            columns, *rows = ([*map(_escaped, cells)] for cells in layout.grid(block))
            return _table(columns, rows)
        case Chart():
            return _chart(block)


def _chart(chart: Chart) -> str:
    """Bars of block characters: unlike an embedded picture, they show in every viewer."""
    rows = (
        [_escaped(bar.label), f"{'█' * length} {bar.text}"]
        for bar, length in zip(chart.bars, chart.lengths(LONGEST_BAR), strict=True)
    )
    return _table(["", _escaped(chart.title)], rows)


def _table(columns: list[str], rows: Iterable[list[str]]) -> str:
    lines = [columns, ["---"] * len(columns), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _passage(passage: Passage, layout: Layout) -> str:
    return _line(passage.text) + _mark(passage.sources, layout)


def _mark(sources: tuple[Source, ...], layout: Layout) -> str:
    return f" {layout.citation(sources)}" if sources else ""


def _line(text: str) -> str:
    """For text that starts a block, where a number would start a list."""
    return NUMBERED.sub(r"\1\\\2", _escaped(text))


def _escaped(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(printable(text).split()))
