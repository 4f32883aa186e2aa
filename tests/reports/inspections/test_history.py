from decimal import Decimal

from reports.inspections import history
from reports.inspections.archive import Archive
from reports.inspections.history.facts import BusinessHistory
from tests.reports.inspections.sheets import failed, passed

BUSINESS = "示例食品有限公司"


def many(make, count, date):
    return [make(date=date, number=f"{make.__name__}{date}-{n}") for n in range(count)]


def rows(count):
    return sorted(citation.row for citation in count.rows)


def test_without_imports_there_is_no_history(owner):
    assert not Archive.of(owner.id).records().exists()
    assert history.risk_history(Archive.of(owner.id), "花生酥", "糕点") == ()
    assert history.related_cases(Archive.of(owner.id), ["铅"], "花生酥")[0].total == 0
    assert history.business_history(Archive.of(owner.id), BUSINESS) == BusinessHistory()


def test_a_list_of_failures_gives_counts_of_samples_and_no_rate(imported, owner):
    imported(
        failed("酸值"), failed("铅"), failed("酸价（KOH）", date="2023-07-01"), failed(date="")
    )
    (risk,) = history.risk_history(Archive.of(owner.id), "花生酥")
    assert (risk.failed.total, risk.rate, risk.undated) == (3, None, 1)
    assert [(i.name, rows(i.failures)) for i in risk.items] == [("酸值", [2, 4]), ("铅", [3, 5])]
    assert [(p.label, rows(p.failed), p.percent) for p in risk.periods] == [
        ("2023-05", [2, 3], None),
        ("2023-07", [4], None),
    ]


def test_a_rate_leaves_out_years_of_which_only_failures_are_known(imported, owner):
    imported(*many(failed, 30, "2016-01-01"), *many(failed, 1, "2022-01-01"))
    imported(*many(passed, 39, "2022-06-01"), *many(passed, 30, "2023-06-01"))
    imported(*many(failed, 10, "2023-01-01"))
    (risk,) = history.risk_history(Archive.of(owner.id), "", "糕点")
    assert (risk.failed.total, len(risk.failed.rows)) == (41, 10)
    assert (risk.rate.failed, risk.rate.samples, risk.rate.years) == (11, 80, (2022, 2023))
    assert [period.percent for period in risk.periods] == [None, Decimal("2.5"), 25]
    assert (risk.trend, risk.trend_of_rates) == ("rising", True)


def test_food_matches_by_the_end_of_its_name_and_category_at_any_level(imported, owner):
    foods = {
        "花生酥": "糕点-->酥类",
        "香脆花生酥（原味）": "",
        "花生酥糖": "糖果",
        "月饼": "糕点-->月饼",
    }
    imported(*(failed(food=food, category=category) for food, category in foods.items()))

    def matches(*asked):
        return [
            (r.match, r.matched, rows(r.failed))
            for r in history.risk_history(Archive.of(owner.id), *asked)
        ]

    assert matches("花生酥", "糕点") == [("food", "花生酥", [2, 3]), ("category", "糕点", [2, 5])]
    assert matches("手工花生酥", "酥类") == [("food", "花生酥", [2, 3]), ("category", "酥类", [2])]
    assert matches("香醋", "调味品") == []


def test_related_cases_go_from_the_same_food_to_any(imported, owner):
    other = failed(food="香醋", category="食醋", date="2024-01-01")
    imported(other, failed(food="桃酥"), failed("铅（以Pb计）", "500μg/kg"), failed("镉"))
    (related,) = history.related_cases(Archive.of(owner.id), ["Lead"], "花生酥", "糕点")
    assert [(c.match, c.case.source.row, c.case.assessment.ratio) for c in related.cases] == [
        ("food", 4, 5),
        ("category", 3, 3),
        ("item", 2, 3),
    ]


def test_a_business_answers_for_each_role_but_not_for_misuse_of_its_name(imported, owner):
    imported(
        failed(),
        failed("镉"),
        failed(producer=f"委托方：{BUSINESS}；受委托方：乙公司"),
        failed("酸价", producer="乙公司", seller=BUSINESS),
        failed(date="2024-01-01", remark="经核实，系他人冒用该企业名称生产"),
        passed(date="2022-01-01"),
        failed(producer=f"新{BUSINESS}"),
    )
    own = history.business_history(Archive.of(owner.id), BUSINESS, ["铅（以Pb计）", "霉菌"])
    assert (own.failed.total, own.failed_as_producer.total, rows(own.failed_as_seller)) == (
        3,
        2,
        [5],
    )
    assert (rows(own.passed), rows(own.misused)) == ([7], [6])
    assert [(item.name, rows(item.failures)) for item in own.repeated] == [("铅", [2, 4])]
    roles = {one.case.source.row: one.roles for one in own.inspections}
    assert (roles[4], roles[5], 6 in roles) == (("principal",), ("seller",), False)
