"""Which items a kind of food fails on, how often, and the trend."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from django.db import models

from reports.inspections.archive import Archive
from reports.inspections.history import citing, trends
from reports.inspections.history.facts import Count, FoodRisk, ItemCount, Period, Rate
from reports.inspections.history.scopes import Scope, scopes

_SAMPLES = models.Count("sample", distinct=True)


class _Group(NamedTuple):
    """The samples of one spelling of the food, in one month, with one outcome."""

    key: object
    month: int
    failed: bool
    samples: int


def risk_history(archive: Archive, food_name: str, food_category: str = "") -> tuple[FoodRisk, ...]:
    """By food name, then by category: those of the two that match any record."""
    return tuple(
        _Survey(archive, scope).risk() for scope in scopes(archive, food_name, food_category)
    )


@dataclass(frozen=True)
class _Survey:
    """The database counts in the order of its indexes; the few groups are added up here."""

    archive: Archive
    scope: Scope

    def risk(self) -> FoodRisk:
        records = self.archive.records().filter(self.scope.condition)
        counted = records.values_list(self.scope.column, "month", "failed").annotate(_n=_SAMPLES)
        groups = sorted((_Group(*row) for row in counted), key=lambda group: group.month)
        periods = self._periods([group for group in groups if group.month])
        items, other_items = self._items()
        trend, trend_of_rates = trends.trend(periods)
        return FoodRisk(
            match=self.scope.match,
            matched=self.scope.matched,
            failed=self._samples(groups, failed=True),
            passed=self._samples(groups, failed=False),
            rate=_rate(groups),
            items=items,
            other_items=other_items,
            periods=periods,
            undated=sum(group.samples for group in groups if not group.month),
            trend=trend,
            trend_of_rates=trend_of_rates,
        )

    def _periods(self, groups: Sequence[_Group]) -> tuple[Period, ...]:
        label = trends.labeller({group.month for group in groups})
        periods = groupby(groups, key=lambda group: label(group.month))
        return tuple(self._period(name, list(members)) for name, members in periods)

    def _period(self, label: str, groups: Sequence[_Group]) -> Period:
        failed, passed = self._samples(groups, failed=True), self._samples(groups, failed=False)
        samples = failed.total + passed.total
        percent = trends.percent(failed.total, samples) if passed.total else None
        return Period(label=label, failed=failed, passed=passed, percent=percent)

    def _samples(self, groups: Sequence[_Group], *, failed: bool) -> Count:
        groups = [group for group in groups if group.failed == failed]
        total = sum(group.samples for group in groups)
        latest = groups[-citing.rows_to_cite(total) :]
        return self._cited(
            total,
            [group.key for group in latest],
            month__in={group.month for group in latest},
            failed__in=[failed],  # unlike a bare boolean, SQLite looks this up in the index
        )

    def _items(self) -> tuple[tuple[ItemCount, ...], int]:
        failures = self.archive.records().filter(self.scope.condition, failed=True)
        found: dict[str, dict[object, int]] = defaultdict(dict)
        for key, item, n in failures.values_list(self.scope.column, "item_key").annotate(
            _n=_SAMPLES
        ):
            if item:
                found[item][key] = n
        ranked = sorted(found, key=lambda item: (-sum(found[item].values()), item))
        items = tuple(self._item(item, found[item]) for item in ranked[: citing.ITEMS])
        return items, len(ranked) - len(items)

    def _item(self, item: str, counts: dict[object, int]) -> ItemCount:
        total = sum(counts.values())
        keys = list(counts)[: citing.rows_to_cite(total)]
        failures = self._cited(total, keys, item_key=item, failed=True)
        return citing.item_count(item, failures)

    def _cited(self, total: int, keys: Sequence[object], **lookups: object) -> Count:
        if not total:
            return Count()
        records = self.archive.records().filter(**{f"{self.scope.column}__in": keys}, **lookups)
        rows = records.values_list("sample", "pk")
        cited = rows if total <= citing.CITED_IN_FULL else rows[: citing.EXAMPLES]
        first_of_sample = dict(sorted(cited, reverse=True))
        return citing.count(self.archive, total, sorted(first_of_sample.values()))


def _rate(groups: Sequence[_Group]) -> Rate | None:
    """A year of which only the failures were imported would inflate the rate, and is left out."""
    years = {group.month // 100 for group in groups if not group.failed}
    years = years - {0} or years
    comparable = [group for group in groups if group.month // 100 in years]
    if not comparable:
        return None
    samples = sum(group.samples for group in comparable)
    failed = sum(group.samples for group in comparable if group.failed)
    percent = trends.percent(failed, samples)
    return Rate(failed=failed, samples=samples, percent=percent, years=tuple(sorted(years - {0})))
