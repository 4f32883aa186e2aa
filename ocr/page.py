"""What reading a page gives, whichever file format or engine it came from."""

from typing import Literal

from tasks.events import Value

Point = tuple[float, float]

# Corners in the text's own order: top left, top right, bottom right, bottom left. They are pixels
# of the page's image as it is displayed, so on a turned page the first corner is not the highest.
Box = tuple[Point, Point, Point, Point]


class Line(Value, frozen=True):
    text: str
    box: Box
    confidence: float


class Cell(Value, frozen=True):
    text: str
    box: Box | None = None  # None when the cell is empty
    confidence: float = 1.0


class Table(Value, frozen=True):
    """A grid: every row has the same length, and a merged cell's text is in its first position."""

    rows: tuple[tuple[Cell, ...], ...]
    first_line: int  # the table stands for `lines[first_line:end_line]` of its page
    end_line: int
    continued: bool = False  # it goes on from the last table of the page before


class PageContent(Value, frozen=True):
    number: int  # from 1
    width: int
    height: int
    angle: float = 0.0  # degrees clockwise by which the text is turned from upright
    source: Literal["ocr", "text", "mixed"] = "ocr"
    text: str = ""
    lines: tuple[Line, ...] = ()  # in reading order
    tables: tuple[Table, ...] = ()
