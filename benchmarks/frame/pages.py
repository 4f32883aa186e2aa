"""Scans with their true text, and the score of a reading."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

CJK = r"\u3007\u3041-\u3096\u30a1-\u30fa\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3\uf900-\ufaff"
TOKEN = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
# Alternate pages by name. Tune on the first half; the second only accepts or rejects a change.
TUNING, HELD_OUT = slice(0, None, 2), slice(1, None, 2)


@dataclass(frozen=True)
class Scan:
    path: Path
    truth: str


def labelled(folder: Path) -> list[Scan]:
    """Each PNG or JPEG, with the text of the `.txt` file of the same name."""
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".png", ".jpg"))
    return [Scan(path, path.with_suffix(".txt").read_text("utf-8")) for path in paths]


def f1(truth: str, text: str) -> float:
    """Compare bags of CJK characters and of other words, from 0 to 100."""
    wanted, found = (
        Counter(TOKEN.findall(unicodedata.normalize("NFKC", side).casefold()))
        for side in (truth, text)
    )
    size = wanted.total() + found.total()
    return 200 * (wanted & found).total() / size if size else 100.0


def mean_f1(scans: Sequence[Scan], texts: Sequence[str]) -> float:
    return fmean(f1(scan.truth, text) for scan, text in zip(scans, texts, strict=True))
