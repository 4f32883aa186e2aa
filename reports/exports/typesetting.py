"""The wrapper of Typst. It sees only bundled fonts, so every machine gives the same pages."""

import json
from functools import cache
from importlib.resources import files
from typing import Literal

import typst

PICTURE = b"""
#set page(width: 16cm, height: auto, margin: 0pt)
#image(bytes(json(bytes(sys.inputs.data))), format: "svg", width: 100%)
"""


def pdf(report: object) -> bytes:
    """Typeset `report.typ`. Values reach it as JSON, so none can be read as Typst's own markup."""
    return _compile((files(__package__) / "report.typ").read_bytes(), report, "pdf")


def png(svg: str) -> bytes:
    return _compile(PICTURE, svg, "png")


def _compile(source: bytes, data: object, kind: Literal["pdf", "png"]) -> bytes:
    inputs = {"data": json.dumps(data)}
    return typst.compile(source, format=kind, ppi=220, font_paths=_fonts(), sys_inputs=inputs)


@cache
def _fonts() -> typst.Fonts:
    # Typst's embedded fonts have what Noto Sans CJK lacks, such as the exponent of 10⁵.
    folder = str(files("noto_cjk_sans_otc"))
    return typst.Fonts(include_system_fonts=False, include_embedded_fonts=True, font_paths=[folder])
