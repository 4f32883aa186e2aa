"""What was read in one box, and which of two readings of the same print to believe."""

from dataclasses import dataclass

from ocr.recognition import boxes
from ocr.recognition.runtime import Array

LEAST_CONFIDENCE = 0.5
CONVINCING = 0.85
BARE_STROKES = "一二三丨1Il|/-—_=.·… "


@dataclass(frozen=True, eq=False)
class Reading:
    box: Array
    text: str = ""
    confidence: float = 0.0
    sure: bool = False  # of every character, so that reading it in full would change nothing

    @property
    def convincing(self) -> bool:
        """From afar, rows of small print read well as bare strokes, such as 1111 or 一一一."""
        return self.confidence >= CONVINCING and bool(self.text.strip(BARE_STROKES))

    @property
    def worth(self) -> float:
        return (self.confidence - LEAST_CONFIDENCE) * len(self.text)


def merged(earlier: list[Reading], closer: list[Reading]) -> list[Reading]:
    """Where a closer look found the print of an unconvincing reading again, keep the better."""
    beaten: set[Reading] = set()
    for reading in earlier:
        if not reading.convincing:
            rivals = [rival for rival in closer if boxes.overlap(rival.box, reading.box) > 0.3]
            outdone = sum(rival.worth for rival in rivals) > reading.worth
            beaten.update([reading] if outdone else rivals)
    return [reading for reading in earlier + closer if reading not in beaten]
