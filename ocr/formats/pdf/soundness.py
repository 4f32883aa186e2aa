"""Whether a text layer says what the page shows.

A font with a missing or wrong character map draws well and extracts as nonsense. A false alarm
costs only the time to recognise the page.
"""

import re
from collections.abc import Sequence

from ocr.page import Line

_MEANINGLESS = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff\U000f0000-\U0010ffff]"
)
_IDEOGRAPH = re.compile("[\u3400-\u9fff]")
_HIGH_LATIN = re.compile("[\xa1-\xff]{3,}|[ÃÂ][\xa1-\xbf]")  # other scripts, read as Latin-1
_LATIN_WORD = re.compile(r"\S*[A-Za-z]\S*")
_IMPLAUSIBLE = re.compile(
    r"[b-df-hj-np-tv-xz]{5}|[B-DF-HJ-NP-TV-XZ]{6}|\w[!\"#$%*;<>?\[\\\]^`{|}~]\w"
)
_MIN_WORDS = 4


def sound_lines(lines: Sequence[Line]) -> list[Line]:
    """The lines that can be trusted: none, if much of the page is nonsense."""
    sound = [line for line in lines if not _is_nonsense(line.text)]
    text = " ".join(line.text for line in sound)
    mostly = 2 * len(text) >= sum(len(line.text) for line in lines)
    return sound if mostly and not _is_scrambled(text) else []


def _is_nonsense(text: str) -> bool:
    """A stray symbol, such as a bullet from a dingbat font, does not condemn its line."""
    bad = len(_MEANINGLESS.findall(text))
    if not text.isascii():
        bad += sum(len(run) for run in _HIGH_LATIN.findall(text) if len(set(run)) > 1)
        ideographs = "".join(_IDEOGRAPH.findall(text))
        if len(ideographs) > 3 and _rare(ideographs) > len(ideographs) / 3:
            return True
    return bad > max(1, len(text) / 5)


def _rare(ideographs: str) -> int:
    """How many are outside the everyday set of the language that has most of them."""
    known = (len(ideographs.encode(name, "ignore")) // 2 for name in ("gb2312", "shift_jis"))
    traditional = sum(lead < 0xC7 for lead in ideographs.encode("big5", "ignore")[::2])
    return len(ideographs) - max(*known, traditional)


def _is_scrambled(text: str) -> bool:
    """Letters swapped for other letters and signs, as a shifted character map gives."""
    words = [word for word in _LATIN_WORD.findall(text) if len(word) > 3 and word.isascii()]
    odd = [word for word in words if _IMPLAUSIBLE.search(word) or _has_no_vowel(word)]
    return len(words) >= _MIN_WORDS and len(odd) > len(words) / 3


def _has_no_vowel(word: str) -> bool:
    return word.isalpha() and set(word.lower()).isdisjoint("aeiouy")


def without_unknowns(line: Line) -> Line:
    text = _MEANINGLESS.sub("", line.text)
    return line if text == line.text else line.model_copy(update={"text": text})
