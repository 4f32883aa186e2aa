"""Dates as sheets type them."""

import datetime
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache

EXCEL_EPOCH = datetime.date(1899, 12, 30)
YEARS = range(1980, 2100)
_GAP = r"\s*[-‐-―−/.年月]\s*"
_YEAR_FIRST = re.compile(
    rf"(?<!\d)(\d{{4}}){_GAP}(\d\d?){_GAP}(\d\d?)(?!\d)日?|^(\d{{4}})(\d\d)(\d\d)"
)
_YEAR_LAST = re.compile(rf"(\d\d?){_GAP}(\d\d?){_GAP}(\d{{4}})(?!\d)")
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DAY, _MONTH = r"(?P<day>\d\d?)[-., ]+", r"(?P<month>[A-Za-z]{3})[A-Za-z]*[-., ]+"
_DAY_FIRST = re.compile(rf"{_DAY}{_MONTH}(?P<year>\d{{4}})")
_MONTH_FIRST = re.compile(rf"{_MONTH}{_DAY}(?P<year>\d{{4}})")
_SERIAL = re.compile(r"(\d{5})(?:\.\d+)?(?![\w-])")
_TIME = re.compile(r"^[\sT]*\d\d?:\d\d[\d:.]*(?:\s*[AP]M|Z|[-+]\d\d:\d\d)?")


@lru_cache(maxsize=4096)
def read_date(text: str) -> tuple[datetime.date | None, str]:
    """The date, and what follows it, such as a batch number. 01/02/2024 is not guessed at."""
    text = unicodedata.normalize("NFKC", text)
    with suppress(ValueError):
        if match := _YEAR_FIRST.search(text):
            date = datetime.date(*(int(part) for part in match.groups() if part))
        elif match := _YEAR_LAST.match(text):
            month, day = sorted((int(match[1]), int(match[2])))
            if month < day <= 12:
                return None, text
            date = datetime.date(int(match[3]), month, day)
        elif match := _DAY_FIRST.match(text) or _MONTH_FIRST.match(text):
            month = _MONTHS.index(match["month"].lower()) + 1
            date = datetime.date(int(match["year"]), month, int(match["day"]))
        elif match := _SERIAL.match(text):
            date = EXCEL_EPOCH + datetime.timedelta(days=int(match[1]))
        else:
            return None, text
        if date.year in YEARS:
            return date, _TIME.sub("", text[match.end() :])
    return None, text
