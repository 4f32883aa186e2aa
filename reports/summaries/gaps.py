"""Saying what a partial batch lacks. Code writes this, so that no model can leave it out."""

from collections.abc import Sequence
from itertools import groupby

from reports.summaries.summary import Gap
from tasks.events import BatchText

ENGLISH = ("This summary lacks what could not be read: {}.", "{} (p. {})", "; ")
CHINESE = ("以下内容未能识别，本摘要未包含：{}。", "{}（第 {} 页）", "；")


def gaps_in(batch: BatchText) -> tuple[Gap, ...]:
    pages = (Gap(file=f.name, pages=f.unread_pages) for f in batch.files if f.unread_pages)
    return (*(Gap(file=name) for name in batch.unread_files), *pages)


def notice(gaps: Sequence[Gap], language: str) -> str:
    sentence, with_pages, separator = CHINESE if language.startswith("zh") else ENGLISH
    names = (with_pages.format(g.file, _ranges(g.pages)) if g.pages else g.file for g in gaps)
    return sentence.format(separator.join(names))


def _ranges(pages: Sequence[int]) -> str:
    runs = groupby(enumerate(sorted(pages)), lambda placed: placed[1] - placed[0])
    spans = ([page for _, page in run] for _, run in runs)
    return ", ".join(f"{span[0]}-{span[-1]}" if len(span) > 1 else str(span[0]) for span in spans)
