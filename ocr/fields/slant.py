"""The slant that boxes do not show: each is level, yet the rows rise or fall across the page."""

import math
from bisect import bisect
from collections.abc import Sequence

from ocr.fields.spans import Span

MOST_SPANS = 300  # a fuller page has long lines, whose own slope shows its slant
SLOPES = [step / 500 for step in range(-25, 26)]
APART, BLUR = 4, 0.2  # line heights
CLEARLY = 1.3


def slant(spans: Sequence[Span]) -> float:
    """The angle, in radians, at which most spans are level with one far to their left."""
    if len(spans) > MOST_SPANS:
        return 0
    spans = sorted(spans, key=lambda span: span.middle)
    middles = [span.middle for span in spans]
    partners = []
    for span in spans:
        near = spans[
            bisect(middles, span.middle - span.size) : bisect(middles, span.middle + span.size)
        ]
        offsets = (
            (span.centre - o.centre, span.middle - o.middle) for o in near if o.right < span.left
        )
        if far := [(x / span.size, y / span.size) for x, y in offsets if x > APART * span.size]:
            partners.append(far)

    def levelness(slope: float) -> float:
        misses = (min(abs(y - slope * x) for x, y in far) for far in partners)
        return sum(math.exp(-((miss / BLUR) ** 2)) for miss in misses)

    if (enough := CLEARLY * levelness(0) + 1) >= len(partners):
        return 0
    best = max(SLOPES, key=levelness)
    return math.atan(best) if levelness(best) > enough else 0
