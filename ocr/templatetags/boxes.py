from django import template

from ocr.page import Box

register = template.Library()


@register.filter
def points(box: Box | None) -> str:
    """A box as an SVG polygon takes it."""
    return " ".join(f"{x:.0f},{y:.0f}" for x, y in box or ())
