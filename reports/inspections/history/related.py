"""The earlier failures that are most like this one."""

import datetime
from collections.abc import Sequence

from django.db.models import Q

from reports.inspections.archive import Archive
from reports.inspections.history import citing
from reports.inspections.history.facts import Match, RelatedCase, RelatedCases
from reports.inspections.history.scopes import scopes
from reports.inspections.items import item_key

CASES = 5


def related_cases(
    archive: Archive, items: Sequence[str], food_name: str, food_category: str = ""
) -> tuple[RelatedCases, ...]:
    """One answer per item name, in order."""
    circles = {scope.match: scope.condition for scope in scopes(archive, food_name, food_category)}
    circles[Match.ITEM] = Q()
    return tuple(_related(archive, item, circles) for item in items)


def _related(archive: Archive, item: str, circles: dict[Match, Q]) -> RelatedCases:
    """Each circle of foods is wider than the last, and fills only the places that are left."""
    failures = archive.records().filter(item_key=item_key(item), failed=True)
    total = failures.count() if item_key(item) else 0
    found: list[RelatedCase] = []
    for match, circle in circles.items():
        if wanted := min(CASES, total) - len(found):
            taken = [related.case.source.record_id for related in found]
            latest = failures.filter(circle).exclude(pk__in=taken).order_by("-month")
            cases = citing.cases(archive, latest.values_list("pk", flat=True)[:wanted])
            cases.sort(key=lambda case: case.date or datetime.date.min, reverse=True)
            found += [RelatedCase(match=match, case=case) for case in cases]
    return RelatedCases(item=item, total=total, cases=tuple(found))
