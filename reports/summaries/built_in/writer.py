"""Laying the chosen passages out in the style that was asked for."""

from collections.abc import Sequence
from itertools import groupby

from reports.summaries import languages
from reports.summaries.built_in.selection import candidates, select
from reports.summaries.passages import running
from reports.summaries.summary import Style
from tasks.events import FileText, Problem


def write(files: Sequence[FileText], style: Style, language: str) -> str:
    if language and not languages.is_written_in(files, language):
        raise Problem(
            "cannot_translate",
            "The built-in writer quotes the source, so it cannot translate it into {language}. "
            "Leave the language empty, or set up a model with SCANWRIGHT_LLM_MODEL.",
            language=languages.own_name(language),
        )
    passages = candidates(files)
    chosen = select(passages, _length(style, len(passages)))
    # A total or a date means nothing unless one can tell which file it is from.
    names = [f"{file.name}: " if len(files) > 1 else "" for file in files]
    if style is Style.BULLET_POINTS:
        return "\n".join(f"- {names[passage.file]}{passage.text}" for passage in chosen)
    by_file = groupby(chosen, lambda passage: passage.file)
    return "\n\n".join(names[at] + running(p.text for p in group) for at, group in by_file)


def _length(style: Style, available: int) -> int:
    match style:
        case Style.BRIEF:
            return 3 if available > 3 else 2
        case Style.BULLET_POINTS:
            return min(max(available // 4, 5), 8)
        case Style.DETAILED:
            return min(max(available * 2 // 5, 6), 20)
