"""From a result and a limit as typed to an assessment."""

import re
from dataclasses import replace
from decimal import ROUND_HALF_UP, Context, Decimal

from reports.inspections.items import has_minimum, split_item
from reports.inspections.measures import units
from reports.inspections.measures.assessment import Assessment, Flag, NotComparable, Reason, Verdict
from reports.inspections.measures.judging import Judgement, judge
from reports.inspections.measures.limits import Limit, Range, read_limit
from reports.inspections.measures.notation import BLANKS, plain, restore_exponents, tidy
from reports.inspections.measures.results import RETEST, Result, read_result

LONGEST = 500  # characters; anything longer is prose
_ONLY_A_LIMIT = re.compile(r"[≤≥]|不得|n=\d")
_MAYBE_A_POWER = re.compile(r"(?<![\d.×^])10([1-9])(?![\d.])")
_COUNT = re.compile(r"m=|cfu|mpn", re.IGNORECASE)


def compare(result: str, limit: str, unit: str = "", *, item: str = "") -> Assessment:
    """Assess any text without raising. `unit` holds for whichever side names none.

    `item`, the test's name, supplies a limit or unit in its brackets, and tells whether a limit
    without a sign is a minimum.
    """
    named = split_item(item[:LONGEST])
    limit = named.limit if limit.strip() in BLANKS and named.limit else limit
    unit = tidy(named.unit if unit.strip() in BLANKS else unit[:LONGEST])
    flags: list[Flag] = []
    try:
        found, allowed = _prepare(result, limit, flags)
        judgement, unit = _weigh(found, allowed, unit, has_minimum(named.name), flags)
    except NotComparable as error:
        verdict, reason = Verdict.NOT_COMPARABLE, error.reason
        return Assessment(
            result=result, limit=limit, verdict=verdict, reason=reason, flags=tuple(flags)
        )
    assessment = Assessment(
        result=result,
        limit=limit,
        verdict=judgement.verdict,
        unit=unit,
        plan=judgement.plan,
        flags=(*flags, *judgement.flags),
    )
    return _with_figures(assessment, judgement)


def _prepare(result: str, limit: str, flags: list[Flag]) -> tuple[str, str]:
    if len(result) > LONGEST:
        raise NotComparable(Reason.UNREADABLE_RESULT)
    if len(limit) > LONGEST:
        raise NotComparable(Reason.UNREADABLE_LIMIT)
    result, limit = tidy(result), tidy(limit)
    if _ONLY_A_LIMIT.match(result) and limit[:1].isdigit():
        result, limit = limit, result
        flags.append(Flag.SWAPPED)
    if RETEST.search(result):
        flags.append(Flag.RETEST)
    restored = restore_exponents(result), restore_exponents(limit)
    if restored != (result, limit):
        flags.append(Flag.FLATTENED_EXPONENT)
    return restored


def _weigh(
    found: str, allowed: str, unit: str, minimum: bool, flags: list[Flag]
) -> tuple[Judgement, str]:
    """Judge every way to read the texts. A verdict stands if all agree, figures if there is one."""
    result = read_result(found)
    limits = [read_limit(text, minimum=minimum) for text in _spellings(allowed, unit, flags)]
    limit = limits[0]
    result_unit, limit_unit = result.unit or unit, limit.unit or unit
    target = limit_unit or result_unit
    results = [_converted(result, unit, target)]
    if isinstance(limit, Range):
        if limit.assumed:
            flags.append(Flag.DIRECTION_ASSUMED)
        if bool(result_unit) != bool(limit_unit) and result.readings[0].measured:
            flags.append(Flag.UNIT_ASSUMED)
        if not result_unit and _may_be_a_fraction(result, limit):
            results.append(_converted(result, "g/g", "%"))
    judgements = [judge(result, limit) for result in results for limit in limits]
    if len(judgements) == 1:
        return judgements[0], target
    flags.append(Flag.AMBIGUOUS_NUMBER)
    if judgements[0].verdict is not judgements[1].verdict:
        raise NotComparable(Reason.AMBIGUOUS)
    return Judgement(judgements[0].verdict), target


def _spellings(limit: str, unit: str, flags: list[Flag]) -> list[str]:
    """A count of 102 may be 10². It surely is, where other exponents were flattened too."""
    powers = _MAYBE_A_POWER.sub(r"10^\1", limit) if _COUNT.search(limit + unit) else limit
    return [powers] if powers == limit or Flag.FLATTENED_EXPONENT in flags else [powers, limit]


def _may_be_a_fraction(result: Result, limit: Limit) -> bool:
    """Spreadsheets store 80% as 0.8."""
    if not isinstance(limit, Range) or limit.unit != "%":
        return False
    return 0 < result.readings[0].value <= 1 < (limit.high or limit.low or 0)


def _converted(result: Result, default_unit: str, target: str) -> Result:
    readings = []
    for reading in result.readings:
        source = reading.unit or default_unit
        # Zero is zero in every unit, and "/25g" is the portion tested, not a unit.
        convert = source and reading.value and not target.startswith("/")
        scale = units.factor(source, target) if convert else 1
        readings.append(replace(reading, value=reading.value * scale))
    return replace(result, readings=tuple(readings))


def _with_figures(assessment: Assessment, judgement: Judgement) -> Assessment:
    reading, bound = judgement.reading, judgement.bound
    if reading is None or not reading.measured:
        return assessment
    figures = {"value": reading.value, "bound": bound}
    if bound is not None and assessment.fails:
        figures["excess"] = excess = abs(reading.value - bound)
        figures["excess_percent"] = _rounded(100 * excess / bound) if bound else None
    if bound:
        ratio = reading.value / bound
        figures["ratio"] = 1 + _rounded(ratio - 1) if abs(ratio - 1) < 0.01 else _rounded(ratio)
    update = {name: plain(figure) for name, figure in figures.items() if figure is not None}
    flags = (*assessment.flags, Flag.BOUND_ONLY) if reading.sign else assessment.flags
    return assessment.model_copy(update={**update, "flags": flags})


def _rounded(value: Decimal) -> Decimal:
    """Two decimals, but never so few that a small value becomes zero."""
    return Context(prec=max(1, value.adjusted() + 3), rounding=ROUND_HALF_UP).plus(value)
