"""Each Chinese type, from worn pictures through real recognition."""

import pytest

from ocr.fields.extraction import extract
from ocr.fields.kinds import comparable
from tests.ocr.fields import layouts

SCAN = {"skew": 1.5}
PHOTO = {"skew": -4, "blur": 0.8, "photo": True}
SIDEWAYS = {"skew": 92}


def plain(values):
    return {key: comparable(value) for key, value in values.items()}


@pytest.mark.parametrize(
    ("layout", "wear", "doc_type", "expected"),
    [
        (layouts.landscape_licence, PHOTO, "business_licence", layouts.LICENCE),
        (layouts.portrait_licence, SIDEWAYS, "business_licence", layouts.LICENCE),
        (layouts.food_permit, PHOTO, "food_permit", layouts.FOOD_PERMIT),
        (layouts.electronic_invoice, SCAN, "invoice", layouts.INVOICE),
        (layouts.paper_invoice, SCAN, "invoice", layouts.INVOICE | {"number": "00123456"}),
        (layouts.report_front, SCAN, "inspection_report", layouts.REPORT),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_a_worn_document_gives_its_type_and_fields(engine, types, layout, wear, doc_type, expected):
    (found,) = extract([layout().scanned(engine, **wear)], "auto", types)

    assert found.doc_type == doc_type
    assert plain({k: r.value for k, r in found.fields.items() if k in expected}) == plain(expected)
    assert "failed" not in {reading.check for reading in found.fields.values()}


@pytest.mark.parametrize(("ruled", "wear"), [(True, PHOTO), (False, SCAN)])
def test_a_worn_table_of_results_gives_its_rows(engine, types, ruled, wear):
    (found,) = extract([layouts.report_results(ruled=ruled).scanned(engine, **wear)], "auto", types)

    assert [[comparable(cell.value) for cell in row.values()] for row in found.rows] == [
        list(map(comparable, row)) for row in layouts.RESULTS
    ]
