"""Facts for the help report, from one owner's completed imports."""

from collections.abc import Sequence

from reports.inspections.history.facts import BusinessHistory, FoodRisk, RelatedCases


def has_records(owner_id: int) -> bool:
    raise NotImplementedError


def risk_history(owner_id: int, food_name: str, food_category: str = "") -> tuple[FoodRisk, ...]:
    """By food name, then by category: those of the two that match any record."""
    raise NotImplementedError


def related_cases(
    owner_id: int, items: Sequence[str], food_name: str, food_category: str = ""
) -> tuple[RelatedCases, ...]:
    """One answer per item name, in order."""
    raise NotImplementedError


def business_history(owner_id: int, name: str, items: Sequence[str] = ()) -> BusinessHistory:
    """`items` are the names of the items that have failed now."""
    raise NotImplementedError
