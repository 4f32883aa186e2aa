"""What is asked of a summary, and what it gives."""

from enum import StrEnum

from tasks.events import Value


class Style(StrEnum):
    BRIEF = "brief"
    DETAILED = "detailed"
    BULLET_POINTS = "bullet_points"


class Gap(Value, frozen=True):
    """What a partial batch could not read, and the summary therefore lacks."""

    file: str
    pages: tuple[int, ...] = ()  # empty when the whole file is missing


class Summary(Value, frozen=True):
    """The output of a `summary` task. With gaps, the text ends in a line that names them."""

    text: str
    writer: str
    unverified_figures: tuple[str, ...] = ()
    gaps: tuple[Gap, ...] = ()


class SummaryResult(Value, frozen=True):
    writer: str
    unverified_figures: int
    gaps: int
