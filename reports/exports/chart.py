"""Draws a chart once, as SVG, for the formats that can show a picture."""

import math

from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString

from reports.document import Chart

WIDTH, HEIGHT = 640, 200
BASELINE, TALLEST, WIDEST = 174, 150, 48
MOST_LABELS = 12  # more would overlap

BAR = (
    '<rect x="{}" y="{}" width="{}" height="{}" fill="#2f6690"/>'
    '<text x="{}" y="{}" fill="#1c2430">{}</text>'
    '<text x="{}" y="192" fill="#566170">{}</text>'
)
PICTURE = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img" '
    'aria-label="{title}" font-family="Noto Sans CJK SC, sans-serif" font-size="12" '
    'text-anchor="middle">{bars}<path d="M0 {baseline}H{width}" stroke="#8b96a5"/></svg>'
)


def svg(chart: Chart) -> SafeString:
    slot = WIDTH // len(chart.bars)
    width = min(WIDEST, slot * 2 // 3)
    labelled = math.ceil(len(chart.bars) / MOST_LABELS)
    shapes = []
    for index, height in enumerate(chart.lengths(TALLEST)):
        bar, middle, top = chart.bars[index], index * slot + slot // 2, BASELINE - height
        label = "" if index % labelled else bar.label
        shapes.append(
            (middle - width // 2, top, width, height, middle, top - 6, bar.text, middle, label)
        )
    bars = format_html_join("", BAR, shapes)
    return format_html(
        PICTURE, width=WIDTH, height=HEIGHT, baseline=BASELINE, title=chart.title, bars=bars
    )
