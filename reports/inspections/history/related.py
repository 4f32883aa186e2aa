"""The earlier failures that are most like this one."""

import datetime
from collections.abc import Collection, Sequence

from django.db.models import Q

from reports.inspections.archive import Archive
from reports.inspections.history import citing
from reports.inspections.history.facts import Match, RelatedCase, RelatedCases
from reports.inspections.history.scopes import circles
from reports.inspections.items import item_key

CASES = 5


def related_cases(
    archive: Archive,
    items: Sequence[str],
    food_name: str,
    food_category: str = "",
    present: Collection[int] = (),
) -> tuple[RelatedCases, ...]:
    """One answer per item name, in order. The `present` records are of the sample itself."""
    foods = circles(archive, food_name, food_category)
    return tuple(_related(archive, item, foods, present) for item in items)


def _related(
    archive: Archive, item: str, foods: Sequence[tuple[Match, Q]], present: Collection[int]
) -> RelatedCases:
    """Each circle of foods fills only the places that the narrower ones left."""
    failures = archive.records().filter(item_key=item_key(item), failed=True)
    failures = failures.filter(archive.once(failures)).exclude(pk__in=present)
    total = failures.count() if item_key(item) else 0
    found: list[RelatedCase] = []
    for match, circle in foods:
        if wanted := min(CASES, total) - len(found):
            taken = [related.case.source.record_id for related in found]
            latest = failures.filter(circle).exclude(pk__in=taken).order_by("-month")
            cases = citing.cases(archive, latest.values_list("pk", flat=True)[:wanted])
            cases.sort(key=lambda case: case.date or datetime.date.min, reverse=True)
            found += [RelatedCase(match=match, case=case) for case in cases]
    counted = citing.count(archive, total, failures.values_list("pk", flat=True))
    return RelatedCases(item=item, total=total, rows=counted.rows, cases=tuple(found))
