"""Saying what a partial batch lacks. Code writes this, so that no model can leave it out."""

from collections.abc import Sequence

from reports.summaries.summary import Gap
from reports.wording import Wording
from tasks.events import BatchText


def gaps_in(batch: BatchText) -> tuple[Gap, ...]:
    pages = (Gap(file=f.name, pages=f.unread_pages) for f in batch.files if f.unread_pages)
    return (*(Gap(file=name) for name in batch.unread_files), *pages)


def notice(gaps: Sequence[Gap], language: str) -> str:
    say = Wording("zh" if language.startswith("zh") else "en")
    names = (
        say("summary.pages", file=gap.file, pages=say.ranges(gap.pages)) if gap.pages else gap.file
        for gap in gaps
    )
    return say("summary.lacks", gaps=say("semicolon").join(names))
