"""Which parts of a page with sound text still need recognising."""

from ocr.formats.pdf.objects import Drawing
from ocr.formats.pdf.view import Rect

# All in points.
_REACH = 12  # pictures this close together are strips or tiles of one
_MIN_SIDE = 6
_MAX_ICON = 24
_MIN_LETTERING = 300  # segments: a dozen letters that were turned to curves
_MAX_PARTS = 400


def pictured_regions(drawing: Drawing) -> list[Rect]:
    rects = [picture.rect for picture in drawing.pictures]
    if sum(segments for _, segments in drawing.shapes) >= _MIN_LETTERING:
        shapes = Rect.around([corner for rect, _ in drawing.shapes for corner in rect.corners])
        rects.append(Rect(shapes.x0 - 6, shapes.y0 - 6, shapes.x1 + 6, shapes.y1 + 6))
    if len(rects) > _MAX_PARTS:
        return [Rect.around([corner for rect in rects for corner in rect.corners])]
    return [rect for rect in _merged(rects) if _may_hold_text(rect)]


def _merged(rects: list[Rect]) -> list[Rect]:
    merged: list[Rect] = []
    for rect in rects:
        while near := [other for other in merged if other.meets(rect, _REACH)]:
            merged = [other for other in merged if other not in near]
            rect = Rect.around([corner for part in (rect, *near) for corner in part.corners])
        merged.append(rect)
    return merged


def _may_hold_text(rect: Rect) -> bool:
    """Not a rule, nor an icon or a bullet."""
    short, long = sorted((rect.width, rect.height))
    return short >= _MIN_SIDE and (long > _MAX_ICON or long > 1.6 * short)
