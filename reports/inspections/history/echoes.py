"""Finds the records that tell of a failure which is already known.

Two databases publish one notice under different dates, and a sheet may list the very sample that a
report is about. Counted again, either would accuse a business of a repeat that never happened.
"""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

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

    @classmethod
    def of(cls, record: Record) -> Self:
        return cls(**{name: getattr(record, name) for name in cls.__annotations__})

    @property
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
        if self.date and other.date and abs(self.date - other.date) > NOTICE_DELAY:
            return False
        alike = self.subject == other.subject
        return alike and self.figure is not None and self.figure == other.figure


def of_present(records: Iterable[Record], present: Sequence[Failure]) -> set[int]:
    return {r.pk for r in records if any(map(Failure.of(r).is_same_as, present))}


def listed_twice(records: Iterable[Record]) -> Iterator[int]:
    """Within one import, rows that are alike were already told apart as samples."""
    seen: dict[object, list[tuple[int, Failure]]] = defaultdict(list)
    for record in records:
        failure = Failure.of(record)
        rivals = seen[failure.subject, failure.figure]
        if any(origin != record.origin and failure.is_same_as(one) for origin, one in rivals):
            yield record.pk
        else:
            rivals.append((record.origin, failure))
