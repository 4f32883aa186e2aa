"""Writes and erases records. Each call is one short transaction, and safe to repeat."""

from collections.abc import Sequence

from django.contrib.auth import get_user_model
from django.db import transaction
from django.db.models import OuterRef, Subquery

from reports.inspections.items import category_key, food_key, item_key
from reports.inspections.models import Import, Mention, Record, Source, business_of, ending
from reports.inspections.parties import read_parties
from reports.inspections.sheets.entries import Entry

BATCH = 200  # entries in a transaction: SQLite has one write lock, which others are waiting for


def store(upload: Import, entries: Sequence[Entry]) -> None:
    """Of entries with one fingerprint, the first is kept."""
    unique = {entry.fingerprint: entry for entry in reversed(entries)}
    records = [_record(upload, entry) for entry in reversed(unique.values())]
    parties = {key: read_parties(e.producer, e.seller, e.remark) for key, e in unique.items()}
    stored = Record.objects.filter(owner=upload.owner_id, fingerprint__in=list(unique))
    with transaction.atomic():
        if not _lock(upload):
            return
        ids = dict(stored.values_list("fingerprint", "pk"))
        new = Record.objects.bulk_create(r for r in records if r.fingerprint not in ids)
        ids |= {record.fingerprint: record.pk for record in new}
        Mention.objects.bulk_create(
            Mention(
                record_id=record.pk,
                business=business_of(upload.owner_id, party.key),
                role=party.role,
                misused=party.misused,
            )
            for record in new
            for party in parties[record.fingerprint]
        )
        sources = (
            Source(record_id=ids[key], upload_id=upload.pk, sheet=entry.sheet, row=entry.row)
            for key, entry in unique.items()
        )
        Source.objects.bulk_create(sources, ignore_conflicts=True)


def erase_some(upload: Import) -> bool:
    """Let go of some records, erasing those that no other import holds. False once all is gone."""
    with transaction.atomic():
        if not _lock(upload):
            return False
        ids = list(upload.sources.values_list("record", flat=True)[:BATCH])
        if not ids:
            upload.delete()
            return False
        upload.sources.filter(record__in=ids).delete()
        records = Record.objects.filter(pk__in=ids)
        records.filter(sources=None).only("pk").delete()
        heir = Source.objects.filter(record=OuterRef("pk")).values("upload")[:1]
        records.filter(origin=upload.pk).update(origin=Subquery(heir))
        return True


def _lock(upload: Import) -> bool:
    """One writer per owner, so that no import counts on a record that another is erasing.

    False if the import has been erased meanwhile.
    """
    owners = get_user_model().objects.select_for_update(no_key=True)
    owners.filter(pk=upload.owner_id).values_list("pk").first()
    return Import.objects.filter(pk=upload.pk).exists()


def _record(upload: Import, entry: Entry) -> Record:
    return Record(
        **entry.model_dump(exclude={"sheet", "row", "flags"}),
        owner_id=upload.owner_id,
        origin=upload.pk,
        flags=" ".join(entry.flags),
        month=entry.date.year * 100 + entry.date.month if entry.date else 0,
        food_ending=ending(food_key(entry.food)),
        category_key=category_key(entry.category),
        item_key=item_key(entry.item),
    )
