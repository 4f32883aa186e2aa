"""Answers a query with pages, each with a snippet."""

import re
from collections.abc import Iterator
from itertools import islice
from uuid import UUID

from django.db.models import Max
from pydantic import BaseModel, Field

from ocr.models import Document, Page
from ocr.search import index, words

CONTEXT = 60  # characters on each side of a match
BATCH = 50
NEWEST = 2**63 - 1


class Hit(BaseModel):
    batch_id: UUID
    file_id: int
    file: str
    page: int
    snippet: str
    highlight: tuple[int, int] = Field(description="Where the match starts and ends in `snippet`.")


def search(owner_id: int, query: str, after: int, limit: int) -> tuple[list[Hit], str | None]:
    """Pages that hold every part of the query, newest first, and the cursor for more.

    A file that was submitted several times shows once, in its latest batch.
    """
    found = list(islice(_matches(owner_id, query, after), limit + 1))
    shown = found[:limit]
    uses = Document.objects.filter(reading__in={page.reading_id for page, _ in shown})
    latest = uses.order_by().values("reading").annotate(latest=Max("pk")).values("latest")
    documents = Document.objects.filter(pk__in=latest).only("batch", "name", "reading")
    by_reading = {document.reading_id: document for document in documents}
    hits = [_hit(by_reading[p.reading_id], p, m) for p, m in shown if p.reading_id in by_reading]
    return hits, str(shown[-1][0].pk) if len(found) > limit else None


def _matches(owner_id: int, query: str, before: int) -> Iterator[tuple[Page, re.Match[str]]]:
    terms, patterns = words.of_query(query), words.patterns(query)
    while terms and (page_ids := index.candidates(owner_id, terms, before, BATCH)):
        for page in Page.objects.filter(pk__in=page_ids).defer("stored_content").order_by("-pk"):
            text = " ".join(words.normalised(page.text).split())
            first, *others = (pattern.search(text) for pattern in patterns)
            if first and all(others):
                yield page, first
        before = page_ids[-1]


def _hit(document: Document, page: Page, match: re.Match[str]) -> Hit:
    text, (start, end) = match.string, match.span()
    lead = ("…" if start > CONTEXT else "") + text[max(start - CONTEXT, 0) : start]
    tail = text[end : end + CONTEXT] + ("…" if end + CONTEXT < len(text) else "")
    return Hit(
        batch_id=document.batch_id,
        file_id=document.pk,
        file=document.name,
        page=page.number,
        snippet=lead + match[0] + tail,
        highlight=(len(lead), len(lead) + len(match[0])),
    )
