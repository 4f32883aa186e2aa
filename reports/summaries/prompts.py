"""The instructions for each of a summary's model calls, from `prompts.toml`."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

from reports.summaries import languages
from reports.summaries.summary import Style
from tasks.events import Value

Stage = Literal["write", "combine", "condense"]


class Prompts(Value, frozen=True):
    write: str
    combine: str
    condense: str
    styles: dict[Style, str]
    language: str
    source_languages: dict[str, str]


def instructions(stage: Stage, style: Style, language: str, source_language: str) -> str:
    prompts = _prompts()
    if language:
        write_in = prompts.language.format(name=languages.english_name(language))
    else:
        write_in = prompts.source_languages[source_language]
    template: str = getattr(prompts, stage)
    return template.format(style=prompts.styles[style], language=write_in)


@cache
def _prompts() -> Prompts:
    return Prompts.model_validate(
        tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    )
