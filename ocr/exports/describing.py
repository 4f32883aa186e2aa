"""The words that every export uses for a file's troubles and a record's values."""

from django.utils.timezone import localdate
from django.utils.translation import gettext as _

from ocr.contents import File
from ocr.fields.values import Entry, Group, MergedRecord


def troubles(file: File) -> list[str]:
    if not file.is_read:
        reason = file.error.message if file.error else file.status
        return [_("Not read: {reason}").format(reason=reason)]
    return [
        _("Page {number} was not read: {reason}").format(number=number, reason=error.message)
        for number, error in file.unread_pages.items()
    ]


def remarks(record: MergedRecord) -> list[str]:
    """Conflicts, corrections and doubts: all that a bare value would hide."""
    groups = [("", record), *((f"#{n} ", row) for n, row in enumerate(record.rows, start=1))]
    return [f"{prefix}{key}: {remark}" for prefix, group in groups for key, remark in _of(group)]


def corrected(entry: Entry) -> str:
    assert entry.correction
    return _("corrected by {who} on {when}, from “{original}”").format(
        who=entry.correction.by, when=localdate(entry.correction.at), original=entry.original or ""
    )


def _of(group: Group) -> list[tuple[str, str]]:
    found = [
        (key, _("the files disagree: {values}").format(values=" / ".join(map(_cite, entries))))
        for key, entries in group.conflicts.items()
    ]
    for key, entry in (group.fields | group.struck).items():
        if entry.correction:
            found.append((key, corrected(entry)))
        elif entry.doubtful:
            found.append((key, _("doubtful, so compare it with the page")))
    return found


def _cite(entry: Entry) -> str:
    return f"{entry.value} ({entry.file} #{entry.page})"
