"""The inverted index from terms to pages, in SQLite's FTS5."""

from collections.abc import Sequence

from django.db import connection

from ocr.search import words


def terms(owner_id: int, text: str) -> list[str]:
    return [_owner_term(owner_id), *words.of_page(text)]


def add(page_id: int, page_terms: list[str]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO ocr_search (rowid, terms) VALUES (%s, %s)", [page_id, " ".join(page_terms)]
        )


def remove(page_ids: Sequence[int]) -> None:
    with connection.cursor() as cursor:
        cursor.executemany("DELETE FROM ocr_search WHERE rowid = %s", [[pk] for pk in page_ids])


def candidates(owner_id: int, wanted: dict[str, bool], before: int, limit: int) -> list[int]:
    """The ids of the owner's pages that have every term, newest first."""
    wanted = {_owner_term(owner_id): False, **wanted}
    # A term holds only letters and digits, so quoting it is enough.
    match = " ".join(f'"{term}"' + "*" * is_prefix for term, is_prefix in wanted.items())
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT rowid FROM ocr_search WHERE ocr_search MATCH %s AND rowid < %s "
            "ORDER BY rowid DESC LIMIT %s",
            [match, before, limit],
        )
        return [page_id for (page_id,) in cursor.fetchall()]


def _owner_term(owner_id: int) -> str:
    return f"_{owner_id}"  # no text gives a term with an underscore
