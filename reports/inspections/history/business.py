"""A business's own earlier inspections."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reports.inspections.archive import Archive
from reports.inspections.history import citing
from reports.inspections.history.facts import BusinessHistory, Count, Inspection, ItemCount
from reports.inspections.items import business_key, item_key
from reports.inspections.models import Mention, business_of
from reports.inspections.parties import Role

LISTED = 20


class _Mention(NamedTuple):
    record: int
    role: str
    misused: bool
    sample: int
    failed: bool
    item: str


def business_history(archive: Archive, name: str, items: Sequence[str] = ()) -> BusinessHistory:
    """`items` are the names of the items that have failed now."""
    mentions = _mentions(archive, name)
    own = [mention for mention in mentions if not mention.misused]
    own_samples = {mention.sample for mention in own}
    failed = [mention for mention in own if mention.failed]
    passed = [mention for mention in own if not mention.failed]
    by_item = defaultdict(list)
    for mention in failed:
        by_item[mention.item].append(mention)
    by_item.pop("", None)
    ranked = sorted(by_item, key=lambda key: (-len({m.sample for m in by_item[key]}), key))
    asked = [key for key in dict.fromkeys(map(item_key, items)) if key in by_item]
    return BusinessHistory(
        failed=_samples(archive, failed),
        passed=_samples(archive, passed),
        failed_as_producer=_samples(archive, (m for m in failed if m.role != Role.SELLER)),
        failed_as_seller=_samples(archive, (m for m in failed if m.role == Role.SELLER)),
        misused=_samples(archive, (m for m in mentions if m.sample not in own_samples)),
        items=tuple(_item(archive, key, by_item[key]) for key in ranked[: citing.ITEMS]),
        repeated=tuple(_item(archive, key, by_item[key]) for key in asked),
        inspections=_inspections(archive, failed + passed),
    )


def _mentions(archive: Archive, name: str) -> list[_Mention]:
    """The latest first."""
    business = business_of(archive.owner_id, business_key(name))
    mentions = Mention.objects.filter(archive.counts("record__"), business=business)
    rows = mentions.order_by("-record__month", "-record__date", "record").values_list(
        "record", "role", "misused", "record__sample", "record__failed", "record__item_key"
    )
    return [_Mention(*row) for row in rows]


def _samples(archive: Archive, mentions: Iterable[_Mention]) -> Count:
    records = {mention.sample: mention.record for mention in mentions}
    return citing.count(archive, len(records), records.values())


def _item(archive: Archive, key: str, mentions: Iterable[_Mention]) -> ItemCount:
    return citing.item_count(key, _samples(archive, mentions))


def _inspections(archive: Archive, mentions: Iterable[_Mention]) -> tuple[Inspection, ...]:
    roles: dict[int, set[str]] = {}
    for mention in mentions:
        if len(roles) < LISTED or mention.record in roles:
            roles.setdefault(mention.record, set()).add(mention.role)
    return tuple(
        Inspection(roles=tuple(r for r in Role if r in roles[case.source.record_id]), case=case)
        for case in citing.cases(archive, roles)
    )
