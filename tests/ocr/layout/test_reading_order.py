from textwrap import wrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocr.layout.geometry import Frame
from tests.ocr.layout.placing import arranged, grids, line, stack, table

TITLE = "A title that is long enough to run across both of the columns"


def prose(name, count=5):
    return [f"{name} column and its line {letter}" for letter in "abcdefghij"[:count]]


def article():
    return [
        line(TITLE, 0, 0),
        *stack(prose("first"), 0, 40),
        *stack(prose("other"), 320, 40),
        line("7", 0, 400),
    ]


@given(st.permutations(article()), st.sampled_from([0, 90, 180, 270]), st.floats(-10, 10))
def test_columns_are_followed_however_the_page_is_turned(lines, angle, skew):
    turn = Frame(angle + skew).on_page
    turned = [found.model_copy(update={"box": tuple(map(turn, found.box))}) for found in lines]
    page = arranged(turned, angle=angle)
    assert page.text.split("\n") == [TITLE, *prose("first"), *prose("other"), "7"]
    assert page.tables == ()


def test_three_columns_of_unequal_length_and_level():
    columns = [prose("first", 8), prose("other", 8), prose("third", 3)]
    lines = [found for i, texts in enumerate(columns) for found in stack(texts, 320 * i, 9 * i)]
    assert arranged(lines).text.split("\n") == [text for texts in columns for text in texts]


def test_a_sidebar_is_read_apart_from_the_text_beside_it():
    items = [f"Note {letter}" for letter in "abcdefgh"]
    lines = stack(items, 0, y=7, pitch=31) + stack(prose("main", 10), 200)
    assert arranged(lines).text.split("\n") == items + prose("main", 10)


def test_chinese_columns():
    left = [f"{n}是左边一栏里连续排下来的正文" for n in "甲乙丙丁"]
    right = [f"{n}是右边一栏里连续排下来的正文" for n in "甲乙丙丁"]
    assert arranged(stack(left, 0) + stack(right, 340)).text.split("\n") == left + right


def test_a_table_under_columns_is_not_split_with_them():
    rows = [["Item", "Count", "Price", "Sum"], ["Tea", "2", "3.00", "6.00"], ["Pie", "1", "4", "4"]]
    lines = stack(prose("first"), 0) + stack(prose("other"), 400) + table(rows, y=170)[0]
    page = arranged(lines)
    assert page.text.split("\n")[:10] == prose("first") + prose("other")
    assert grids(page) == [rows]


@pytest.mark.parametrize(
    ("labels", "values"),
    [
        (["Name:", "Address:", "Date:"], ["Example Foods", "1 Sample Road", "2024-01-02"]),
        (
            ["Name of the applicant:", "Address of the premises:", "Purpose of the request:"],
            prose("a", 3),
        ),
        (["1.", "2.", "3."], prose("a", 3)),
    ],
)
def test_forms_and_lists_keep_their_rows_and_are_no_tables(labels, values):
    page = arranged(stack(labels, 0) + stack(values, 300, y=3))
    assert page.text.split("\n") == [f"{a} {b}" for a, b in zip(labels, values, strict=True)]
    assert page.tables == ()


def test_a_receipt_keeps_each_price_with_its_item():
    items, prices = prose("dish"), ["1.50", "12.00", "3.20", "4.00", "20.70"]
    page = arranged(stack(items, 0) + stack(prices, 400))
    assert [row.split()[-2:] for row in page.text.split("\n")] == [
        [item[-1], price] for item, price in zip(items, prices, strict=True)
    ]


def test_a_slanting_watermark_comes_last():
    mark = line("SPECIMEN COPY ONLY", 220, -120)
    mark = mark.model_copy(update={"box": tuple(map(Frame(45).on_page, mark.box))})
    assert arranged([mark, *article()]).text == arranged(article()).text + "\nSPECIMEN COPY ONLY"


coordinates = st.integers(0, 30).map(lambda step: step * 20)
scattered = st.builds(
    line, st.sampled_from(["a", "12.5", "名称：", TITLE[:22]]), coordinates, coordinates
)


@given(st.lists(scattered, max_size=40), st.booleans())
def test_nothing_is_lost_or_repeated_and_tables_are_grids(lines, ruled):
    page = arranged(lines, rules=table([[""] * 3] * 8)[1] if ruled else ())

    def letters(texts):
        return sorted("".join("".join(texts).split()))

    assert letters(page.text) == letters(found.text for found in lines)
    assert letters(page.text) == letters(found.text for found in page.lines)
    for found, grid in zip(page.tables, grids(page), strict=True):
        inside = page.lines[found.first_line : found.end_line]
        assert len(set(map(len, grid))) == 1
        assert letters(map("".join, grid)) == letters(each.text for each in inside)


@pytest.mark.parametrize(
    ("story", "width"),
    [
        ("The market opened late, and few came to buy fish. Rain kept the boats in port. " * 4, 16),
        ("市场今天开得很晚，来买鱼的人很少。大雨让渔船都留在港口，没有出海。" * 4, 7),
    ],
    ids=["English", "Chinese"],
)
def test_narrow_columns_of_prose_are_no_table(story, width):
    rows = wrap(story, width)
    lines = stack(rows[:9], 0) + stack(rows[9:18], 190)
    page = arranged(lines)
    assert (page.text.split("\n"), page.tables) == (rows[:18], ())


def test_columns_of_names_of_one_length_are_still_a_table():
    rows = [[f"示例{n}食品公司", f"样本{n}区市场"] for n in "甲乙丙丁戊己庚辛"]
    assert grids(arranged(table(rows)[0])) == [rows]
