"""Results, and the Markdown table that shows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median, quantiles

HEADING = (
    "| What | Scanwright | Beside | Its figure | Ratio | Target | Met | Notes |\n"
    + "|---" * 8
    + "|"
)


@dataclass(frozen=True)
class Row:
    """One figure per round for each side.

    The ratio is our median over the peer's. A target bounds that ratio, or our median if there is
    no peer.
    """

    what: str
    unit: str
    ours: Sequence[float]
    peer: str = ""
    theirs: Sequence[float] = ()
    at_least: float | None = None
    at_most: float | None = None
    notes: str = ""

    @property
    def judged(self) -> float:
        return median(self.ours) / (median(self.theirs) if self.theirs else 1)

    @property
    def missed(self) -> bool:
        too_low = self.at_least is not None and self.judged < self.at_least
        return too_low or (self.at_most is not None and self.judged > self.at_most)

    def __str__(self) -> str:
        scale = "×" if self.theirs else f" {self.unit}".rstrip()
        bounds = {"≥": self.at_least, "≤": self.at_most}
        target = ", ".join(f"{k} {number(v)}{scale}" for k, v in bounds.items() if v is not None)
        cells = (
            self.what,
            _summary(self.ours, self.unit),
            self.peer,
            _summary(self.theirs, self.unit),
            f"{number(self.judged)}×" if self.theirs else "",
            target,
            target and ("**no**" if self.missed else "yes"),
            self.notes,
        )
        return f"| {' | '.join(cells)} |"


def percentile(values: Sequence[float], rank: int) -> float:
    return quantiles(values, n=100, method="inclusive")[rank - 1]


def number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def _summary(samples: Sequence[float], unit: str) -> str:
    """The median, and the range if the rounds differ."""
    if not samples:
        return ""
    low, high = number(min(samples)), number(max(samples))
    return f"{number(median(samples))} {unit}".rstrip() + (f" ({low}–{high})" * (low != high))
