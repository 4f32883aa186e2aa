"""From lines in any order to a page: reading order, tables and text."""

import math
from collections.abc import Iterable
from typing import Literal

from ocr.page import Line, PageContent


def arrange(
    lines: Iterable[Line],
    *,
    number: int,
    size: tuple[int, int],
    angle: float = 0.0,
    source: Literal["ocr", "text", "mixed"] = "ocr",
) -> PageContent:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))

    def centre(line: Line) -> tuple[float, float]:
        x, y = (sum(axis) / 4 for axis in zip(*line.box, strict=True))
        return y * cos - x * sin, x * cos + y * sin

    rows: list[list[Line]] = []
    for line in sorted(lines, key=centre):
        if rows and centre(line)[0] - centre(rows[-1][0])[0] < math.dist(*line.box[1:3]) / 2:
            rows[-1].append(line)
        else:
            rows.append([line])
    rows = [sorted(row, key=lambda line: centre(line)[1]) for row in rows]
    return PageContent(
        number=number,
        width=size[0],
        height=size[1],
        angle=angle,
        source=source,
        text="\n".join(" ".join(line.text for line in row) for row in rows),
        lines=tuple(line for row in rows for line in row),
    )
