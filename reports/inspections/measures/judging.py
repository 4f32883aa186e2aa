"""Holds readings against a limit, once both are read and in one unit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from reports.inspections.measures.assessment import Flag, NotComparable, PlanCount, Reason, Verdict
from reports.inspections.measures.limits import Limit, Plan, Range
from reports.inspections.measures.notation import plain
from reports.inspections.measures.results import Reading, Result


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reading: Reading | None = None  # the one that decides
    bound: Decimal | None = None
    plan: PlanCount | None = None
    flags: tuple[Flag, ...] = ()


def judge(result: Result, limit: Limit) -> Judgement:
    if isinstance(limit, Plan):
        return _against_plan(result.readings, limit)
    judgements = [
        _against_range(reading, limit) if isinstance(limit, Range) else _against_ban(reading)
        for reading in result.readings
    ]
    if len(judgements) == 1 and result.whole:
        return judgements[0]
    if any(judgement.verdict is Verdict.PROHIBITED_FOUND for judgement in judgements):
        judgements = [j for j in judgements if j.verdict is Verdict.PROHIBITED_FOUND]
    elif not result.whole or len({judgement.verdict for judgement in judgements}) > 1:
        raise NotComparable(Reason.UNREADABLE_RESULT)
    worst = min if isinstance(limit, Range) and limit.high is None else max
    chosen = worst(judgements, key=lambda j: j.reading.value if j.reading else 0)
    return replace(chosen, flags=(Flag.SEVERAL_VALUES,))


def _against_ban(reading: Reading) -> Judgement:
    # "<0.01" is how laboratories write "below what the method can detect".
    found = bool(reading.above(Decimal(0)))
    return Judgement(Verdict.PROHIBITED_FOUND if found else Verdict.WITHIN_LIMIT, reading)


def _against_range(reading: Reading, limit: Range) -> Judgement:
    low, high = limit.low, limit.high
    at_end = limit.strict and not reading.sign and reading.value in (low, high)
    over = high is not None and (at_end or reading.above(high))
    under = low is not None and (at_end or _mirrored(reading).above(-low))
    if over:
        return Judgement(Verdict.EXCEEDED if low is None else Verdict.OUT_OF_RANGE, reading, high)
    if under:
        verdict = Verdict.BELOW_MINIMUM if high is None else Verdict.OUT_OF_RANGE
        return Judgement(verdict, reading, low)
    if over is None or under is None:
        raise NotComparable(Reason.INCONCLUSIVE)
    return Judgement(Verdict.WITHIN_LIMIT, reading, low if high is None else high)


def _mirrored(reading: Reading) -> Reading:
    return Reading(-reading.value, {"<": ">", ">": "<", "": ""}[reading.sign])


def _against_plan(readings: Sequence[Reading], plan: Plan) -> Judgement:
    """Some of the results can prove a failure, but only all of them a pass."""
    if len(readings) > plan.n:
        raise NotComparable(Reason.UNREADABLE_RESULT)
    over_m = [reading.above(plan.m) for reading in readings]
    over_maximum = [reading.above(plan.maximum) for reading in readings if plan.maximum]
    count = PlanCount(
        n=plan.n,
        c=plan.c,
        m=plain(plan.m),
        maximum=plan.maximum and plain(plan.maximum),
        above_m=over_m.count(True),
        above_maximum=over_maximum.count(True),
    )
    whole = len(readings) == plan.n and bool(plan.maximum or not plan.c)
    failed = count.above_m > plan.c or count.above_maximum > 0
    if not failed and (not whole or None in over_m + over_maximum):
        raise NotComparable(Reason.INCONCLUSIVE)
    return Judgement(
        Verdict.PLAN_FAILED if failed else Verdict.WITHIN_LIMIT,
        max(readings, key=lambda reading: (reading.sign != "<", reading.value)),
        plan.m if failed and not count.above_maximum else plan.maximum or plan.m,
        count,
        () if whole else (Flag.INCOMPLETE,),
    )
