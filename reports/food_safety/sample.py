"""The input of a help report: one sample, and the items that it failed."""

from typing import Annotated

from pydantic import Field

from reports.drafting.topic import Form, Typed

Name = Annotated[Typed, Field(max_length=200)]
Measure = Annotated[Typed, Field(max_length=500)]

NEEDED = ("enterprise_name", "food_name", "items")


class FailedItem(Form, frozen=True):
    name: Annotated[Name, Field(min_length=1)]
    result: Annotated[Measure, Field(min_length=1)]
    limit: Measure = ""
    unit: Name = ""  # of whichever of the two names none


class Sample(Form, frozen=True):
    """Any value may be blank, since a scan and the user's input complete each other."""

    enterprise_name: Name = ""
    food_name: Name = ""
    food_category: Name = ""
    sample_link: Name = ""
    producer: Name = ""
    production_date: Name = ""
    sampling_date: Name = ""
    sample_number: Name = ""
    report_number: Name = ""
    items: tuple[FailedItem, ...] = ()

    def given(self) -> dict[str, object]:
        return {name: value for name, value in self if value}

    def details(self) -> dict[str, str]:
        return {name: value for name, value in self if value and name != "items"}

    def missing(self) -> list[str]:
        return [name for name in NEEDED if not getattr(self, name)]
