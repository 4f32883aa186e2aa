"""Holding a model's summary to its style: one rewrite, and then the surplus is dropped.

Only the upper bounds are held. A source may have fewer points than a style asks for, and a model
that is pressed for more makes them up.
"""

from reports.summaries.passages import running, sentences, unmarked
from reports.summaries.summary import Style

MOST = {Style.BRIEF: 3, Style.BULLET_POINTS: 8}  # sentences, or points
TOO_LONG = "An earlier answer was too long. Write no more than {most} {parts}."


def objection(style: Style, answer: str) -> str:
    """What to tell the model if its answer is too long for the style."""
    if style not in MOST or len(_parts(style, answer)) <= MOST[style]:
        return ""
    return TOO_LONG.format(
        most=MOST[style], parts="sentences" if style is Style.BRIEF else "points"
    )


def fitted(style: Style, answer: str) -> str:
    if style is Style.BULLET_POINTS:
        return "\n".join(f"- {point}" for point in _parts(style, answer)[: MOST[style]])
    return running(_parts(style, answer)[: MOST[style]]) if objection(style, answer) else answer


def _parts(style: Style, answer: str) -> list[str]:
    lines = [line.strip() for line in answer.splitlines() if line.strip()]
    bare = [unmarked(line) for line in lines]
    if style is Style.BULLET_POINTS and len(lines) > 1:
        return [line for line in bare if not line.endswith((":", "："))] or bare  # no prefaces
    return [sentence for line in bare for sentence in sentences(line) if sentence]
