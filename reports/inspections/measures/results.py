"""Reads a result: one reading, or the several of a microbial test."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal

from reports.inspections.measures.assessment import NotComparable, Reason
from reports.inspections.measures.notation import BLANKS, NUMBER, UNIT, number, without_asides

RETEST = re.compile(r"复[检验](?:结果|值)?[为:]*(?=[\d<>;]|未?检出)")
_LABEL = re.compile(r"n\d[:=]|^(?:初检|检验|检测|实测)(?:结果|值)?[为:]*|检出[,:](?=\d)")
# A slash parts two values, but not the halves of g/100g or 检出/25g.
_SEPARATOR = re.compile(r"[;,、]|(?<=\d)/(?=[<>\d])")
_DECIMAL_COMMA = re.compile(r"\d+,\d+[^,;]*|[1-9]\d?\d?(?:\.\d{3})+,\d+[^,;.]*")
_READING = re.compile(rf"([<>≤≥])?({NUMBER})({UNIT})?")
_ABSENT = re.compile(
    r"(?:未检出|阴性|n\.?d\.?|notdetected|negative|absent)(?:/\w+)?", re.IGNORECASE
)
_PRESENT = re.compile(r"(?:检出|阳性|detected|positive|present)(?:/\w+)?", re.IGNORECASE)


@dataclass(frozen=True)
class Reading:
    """Exactly `value`, or by `sign` less or more. "Not detected" is 0, and "detected" is >0."""

    value: Decimal
    sign: str = ""
    unit: str = ""
    measured: bool = True

    def above(self, bound: Decimal) -> bool | None:
        """None if the reading may lie on either side."""
        if self.sign == "<":
            return False if self.value <= bound else None
        if self.sign == ">":
            return True if self.value >= bound else None
        return self.value > bound


@dataclass(frozen=True)
class Result:
    readings: tuple[Reading, ...]
    whole: bool  # no part with a digit in it was left unread

    @property
    def unit(self) -> str:
        return self.readings[-1].unit


def read_result(text: str) -> Result:
    """Read tidied text. A unit after the last of several values holds for all of them."""
    if text in BLANKS:
        raise NotComparable(Reason.NO_RESULT)
    text = _LABEL.sub(";", without_asides(RETEST.split(text)[-1]))
    if _DECIMAL_COMMA.fullmatch(text):  # or two values
        raise NotComparable(Reason.AMBIGUOUS)
    parts = [part for part in _SEPARATOR.split(text) if part]
    readings = [_reading(part) for part in parts]
    read = [reading for reading in readings if reading]
    if not read:
        raise NotComparable(Reason.CUT_OFF if text.endswith("×10") else Reason.UNREADABLE_RESULT)
    unit = next((reading.unit for reading in reversed(read) if reading.unit), "")
    whole = all(r or not re.search(r"\d", part) for part, r in zip(parts, readings, strict=True))
    return Result(tuple(replace(r, unit=r.unit or unit) for r in read), whole)


def _reading(text: str) -> Reading | None:
    if match := _READING.fullmatch(text):
        sign = (match[1] or "").replace("≤", "<").replace("≥", ">")
        with suppress(NotComparable):
            return Reading(number(match[2], match[3]), sign, match[3] or "")
    if _ABSENT.fullmatch(text):
        return Reading(Decimal(0), measured=False)
    if _PRESENT.fullmatch(text):
        return Reading(Decimal(0), ">", measured=False)
    return None
