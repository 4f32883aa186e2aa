"""Finds the records that tell of a failure which is already known.

Two databases publish one notice under different dates, and a sheet may list the very sample that a
report is about. Counted again, either would accuse a business of a repeat that never happened.
"""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self

from django.db.models import QuerySet

from reports.inspections.items import fold, food_key, item_key
from reports.inspections.measures import compare
from reports.inspections.measures.notation import BLANKS
from reports.inspections.models import Record

NOTICE_DELAY = datetime.timedelta(days=180)  # from sampling to the last notice about it


@dataclass(frozen=True, kw_only=True)
class Failure:
    """One failed item of one business's sample, as typed."""

    number: str
    food: str
    date: datetime.date | None
    item: str
    result: str
    limit: str
    unit: str
    id: int = 0  # these two are the record's, if it is one
    origin: int = 0

    @cached_property
    def subject(self) -> tuple[str, str]:
        return food_key(self.food), item_key(self.item)

    @cached_property
    def figure(self) -> object:
        """None for a result such as "detected", which any two samples may share."""
        found = compare(self.result, self.limit, self.unit, item=self.item)
        if found.value is not None:
            return found.value
        return fold(self.result) if any(map(str.isdigit, self.result)) else None

    def is_same_as(self, other: Self) -> bool:
        if self.number not in BLANKS and other.number not in BLANKS:
            return (fold(self.number), self.subject[1]) == (fold(other.number), other.subject[1])
        if self.subject != other.subject:
            return False
        far_apart = self.date and other.date and abs(self.date - other.date) > NOTICE_DELAY
        return not far_apart and self.figure is not None and self.figure == other.figure


def find(records: QuerySet[Record], present: Sequence[Failure]) -> tuple[set[int], set[int]]:
    """Of one business's failed records, the present failures and those that are listed twice."""
    rows = records.order_by("pk").values(*(field.name for field in fields(Failure)))
    failures = [Failure(**row) for row in rows]
    now = {each.id for each in failures if any(map(each.is_same_as, present))}
    return now, set(_listed_twice(failures)) - now


def _listed_twice(failures: Sequence[Failure]) -> Iterator[int]:
    """Importing has already told apart the rows of one file, and those with sampling numbers."""
    unnumbered = {each.subject for each in failures if each.number in BLANKS}
    seen: dict[object, list[Failure]] = defaultdict(list)
    for failure in (each for each in failures if each.subject in unnumbered):
        rivals = seen[failure.subject, failure.figure]
        if any(one.origin != failure.origin and failure.is_same_as(one) for one in rivals):
            yield failure.id
        else:
            rivals.append(failure)
