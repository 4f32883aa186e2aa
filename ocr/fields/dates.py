"""Finds dates in the spellings of Chinese and English documents."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Literal

Order = Literal["day_first", "month_first", "year_first"]

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
NUMERALS = str.maketrans("〇○◯零OoΟ一二三四五六七八九", "0000000123456789")

_NAME = (
    r"(?P<m>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|[o0]ct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_FULL_YEAR = r"(?:19|20)\d\d"
# Recognition may drop the space between a date and its time.
_END = r"(?:(?![\d:]\d)(?!\d)|(?=\d\d?:\d\d))"
_YEAR = rf"(?P<y>{_FULL_YEAR}(?!:)|\d\d){_END}"
_HAN = r"[\d〇○◯零OoΟ一二三四五六七八九十]"
_GAP = r"[\s,./'-]{0,3}"
SPELLINGS = tuple(
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        rf"(?P<y>(?:{_HAN}\s*){{4}})年(?P<m>(?:\s*{_HAN}){{1,2}})\s*月"
        rf"(?P<d>(?:\s*{_HAN}){{1,3}}(?=\s*[日号])|\s*\d\d?)(?:\s*[日号])?",
        rf"(?<!\d)(?P<y>{_FULL_YEAR}) ?[-/.–—] ?(?P<m>\d\d?) ?[-/.–—] ?(?P<d>\d\d?){_END}",
        rf"(?<!\d)(?P<y>{_FULL_YEAR})[-/ ]{_NAME}[-/ ](?P<d>\d\d?){_END}",
        rf"(?<!\d)(?P<d>\d\d?)(?:st|nd|rd|th)?{_GAP}{_NAME}{_GAP}{_YEAR}",
        rf"(?<![a-z]){_NAME}{_GAP}(?P<d>\d\d?)(?:st|nd|rd|th)?[\s,./'-]{{1,3}}{_YEAR}",
        rf"(?<!\d)(?<!\d[-/.])(?P<a>\d\d?) ?(?P<s>[-/.]) ?(?P<b>\d\d?) ?(?P=s) ?"
        rf"{_YEAR}(?!(?P=s)\d)",
        rf"(?<!\d)(?P<a>\d\d)[-/. ](?P<b>\d\d)[-/. ](?P<y>{_FULL_YEAR}){_END}",
        rf"(?<=:\d\d)(?P<a>\d\d)[-/](?P<b>\d\d)[-/]{_YEAR}",
    )
)
MISREAD_ZERO = re.compile(r"[Oo](?=\d[-/]\w)|(?<=\d)[Oo](?=[-/][\dOo])|(?<=[-/]2)[Oo](?=\d\d)")
# Any number of eight digits might look like these, so they count only at the start of a value.
BARE = (
    re.compile(rf"^\s*(?P<y>{_FULL_YEAR})(?P<m>\d\d)(?P<d>\d\d)(?!\d)"),
    re.compile(rf"^\s*(?P<a>\d\d)(?P<b>\d\d)(?P<y>{_FULL_YEAR})(?!\d)"),
)


@dataclass(frozen=True)
class Found:
    start: int
    end: int
    readings: dict[Order | None, date]  # under None when the spelling leaves no choice of order

    def read(self, order: Order | None) -> tuple[date, bool]:
        """The date, and whether it is a guess. With no order known, the day comes first."""
        if order in self.readings:
            return self.readings[order], False
        usual = [day for key, day in self.readings.items() if key != "year_first"]
        return usual[0], len(set(usual)) > 1

    @property
    def proves(self) -> Order | None:
        orders = self.readings.keys() - {"year_first"}
        return orders.pop() if len(orders) == 1 else None


def find(text: str, *, bare: bool = False) -> Found | None:
    """The first date in the text."""
    text = MISREAD_ZERO.sub("0", text)
    matches = (m for spelling in SPELLINGS + BARE * bare for m in spelling.finditer(text))
    found = (Found(*match.span(), days) for match in matches if (days := _readings(match)))
    return min(found, key=lambda each: each.start, default=None)


def _readings(match: re.Match[str]) -> dict[Order | None, date]:
    days: dict[Order | None, date | None]
    if "a" not in match.groupdict():
        days = {None: _date(*match.group("y", "m", "d"))}
    else:
        a, b, y = match.group("a", "b", "y")
        days = {"day_first": _date(y, b, a), "month_first": _date(y, a, b)}
        if len(a) == len(y) == 2 and any(days.values()):
            days["year_first"] = _date(a, b, y)
    return {order: day for order, day in days.items() if day}


def _date(year: str, month: str, day: str) -> date | None:
    name = month[:3].lower().replace("0c", "oc")
    with suppress(ValueError):
        number = _number(year)
        if number < 100:
            number += 1900 if number >= 69 else 2000  # as POSIX reads two-digit years
        return date(
            number, MONTHS.index(name) + 1 if name in MONTHS else _number(month), _number(day)
        )
    return None


def _number(text: str) -> int:
    tens, ten, ones = "".join(text.split()).translate(NUMERALS).partition("十")
    return int(tens or 1) * 10 + int(ones or 0) if ten else int(tens)
