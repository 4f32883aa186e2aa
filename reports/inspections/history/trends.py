"""Periods, rates and the direction of a trend: arithmetic on counts."""

from collections.abc import Callable, Collection, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal
from math import sqrt

from reports.inspections.history.facts import Period, Rate, Trend

BEYOND_CHANCE = 1.96  # standard errors: the usual 5% level


def labeller(months: Collection[int]) -> Callable[[int], str]:
    """Years, quarters or months, so that there are neither too few periods nor too many."""
    if len({month // 100 for month in months}) > 2:
        return lambda month: str(month // 100)
    if len(months) > 12 or (months and max(months) - min(months) >= 100):
        return lambda month: f"{month // 100}-Q{(month % 100 + 2) // 3}"
    return lambda month: f"{month // 100}-{month % 100:02}"


def percent(failed: int, samples: int) -> Decimal:
    """One decimal, or one digit where that would round a failure away."""
    exact = Decimal(100 * failed) / samples
    rounded = exact.quantize(Decimal("0.1"), ROUND_HALF_UP)
    return Context(prec=1).plus(exact) if failed and not rounded else rounded


def trend(periods: Sequence[Period]) -> tuple[Trend, bool]:
    """The direction, and whether it is one of rates."""
    rates = [period.rate for period in periods if period.rate]
    of_rates = len(rates) > 1
    half = len(rates if of_rates else periods) // 2
    if not half:
        return Trend.UNKNOWN, False
    if of_rates:
        score = _rate_score(rates[:half], rates[-half:])
    else:
        score = _count_score(periods[:half], periods[-half:])
    if abs(score) < BEYOND_CHANCE:
        return Trend.STEADY, of_rates
    return Trend.RISING if score > 0 else Trend.FALLING, of_rates


def _count_score(early: Sequence[Period], late: Sequence[Period]) -> float:
    before, after = (sum(period.failed.total for period in half) for half in (early, late))
    return (after - before) / sqrt(before + after or 1)


def _rate_score(early: Sequence[Rate], late: Sequence[Rate]) -> float:
    before, after = (sum(rate.samples for rate in half) for half in (early, late))
    failed_before, failed_after = (sum(rate.failed for rate in half) for half in (early, late))
    pooled = (failed_before + failed_after) / (before + after)
    error = sqrt(pooled * (1 - pooled) * (1 / before + 1 / after))
    return (failed_after / after - failed_before / before) / (error or 1)
