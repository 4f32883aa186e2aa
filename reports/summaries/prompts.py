"""The instructions for each of a summary's model calls, from `prompts.yaml`."""

from functools import cache
from pathlib import Path
from typing import Literal

import yaml

from reports.summaries import languages
from reports.summaries.summary import Style
from tasks.events import Value

Stage = Literal["write", "combine", "condense"]


class Wording(Value, frozen=True):
    write: str
    combine: str
    condense: str
    styles: dict[Style, str]
    language: str
    source_languages: dict[str, str]


def instructions(stage: Stage, style: Style, language: str, source_language: str) -> str:
    wording = _wording()
    if language:
        write_in = wording.language.format(name=languages.english_name(language))
    else:
        write_in = wording.source_languages[source_language]
    template: str = getattr(wording, stage)
    return template.format(style=wording.styles[style], language=write_in)


@cache
def _wording() -> Wording:
    return Wording.model_validate(yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes()))
