"""Reading numbers in English and Chinese text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

NUMBER = re.compile(r"\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Figure:
    text: str
    ranges: tuple[tuple[Decimal, Decimal], ...]  # a source value in any of these bears it out


def stated(source: str) -> set[Decimal]:
    return {Decimal(number) for number in NUMBER.findall(source)}


def claimed(prose: str) -> Iterator[Figure]:
    for number in NUMBER.findall(prose):
        yield Figure(number, ((Decimal(number), Decimal(number)),))
