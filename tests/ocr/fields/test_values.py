from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ocr.fields import amounts, dates

SPELLINGS = [
    "{0:%Y-%m-%d}",
    "{0.year}.{0.month}.{0.day}",
    "{0.year} 年 {0.month} 月 {0.day} 日",
    "{0:%d/%m/%Y}",
    "{0:%d-%m-%y}",
    "{0:%d.%m.%Y}",
    "{0.day} {0:%B %Y}",
    "{0:%d-%b-%y}",
    "{0:%d%b%Y}",
    "{0:%b} {0.day}, {0.year}",
    "{0:%B} {0.day}th {0.year}",
]


@given(
    st.dates(date(1990, 1, 1), date(2060, 1, 1)),
    st.sampled_from(SPELLINGS),
    st.sampled_from(["", " 9:05", " 10:25:49 PM", "10:25:49", " batch A"]),
)
def test_a_date_is_read_in_any_spelling_before_any_time(day, spelling, after):
    assert dates.find(f"Date: {spelling.format(day)}{after}").read("day_first") == (day, False)


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("二〇二四年十二月三十一日", date(2024, 12, 31)),
        ("二0二O年一月十日", date(2020, 1, 10)),
        ("二零一九年十月二十日", date(2019, 10, 20)),
        ("10:2514/03/2018", date(2018, 3, 14)),
        ("2O/O3/2O18", date(2018, 3, 20)),
        ("12/28/2017", date(2017, 12, 28)),
    ],
)
def test_chinese_numerals_misreadings_and_a_forced_order_are_read(text, day):
    assert dates.find(text).read(None) == (day, False)


@pytest.mark.parametrize(
    "text", ["2023-02-30", "31/31/2020", "192.168.1.10", "20240105", "20/03/201"]
)
def test_what_is_no_date_is_not_read_as_one(text):
    assert dates.find(text) is None


@given(
    st.decimals(-(10**9), 10**9, places=2).filter(bool),
    st.sampled_from(["{}", "¥{:,}", "RM {}", "{:,}元", "GST 6% {}"]),
)
def test_an_amount_is_read_in_any_spelling(amount, spelling):
    assert amounts.find(spelling.format(amount)).amount == amount


@pytest.mark.parametrize(
    ("text", "amount"),
    [
        ("壹仟贰佰零叁圆整", "1203"),
        ("拾万零伍元肆角", "100005.4"),
        ("贰亿叁仟万圆零陆分", "230000000.06"),
        ("伍角整", "0.5"),
        ("(负数)壹佰圆整", "-100"),
    ],
)
def test_an_amount_in_capital_numerals_is_read(text, amount):
    assert amounts.find(text).amount == Decimal(amount)
