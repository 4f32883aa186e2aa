"""What a template can be `about`."""

from collections.abc import Mapping

from reports.digest.topic import Documents
from reports.drafting.topic import Topic
from reports.food_safety.topic import FoodSample

TOPICS: Mapping[str, type[Topic]] = {"documents": Documents, "food_sample": FoodSample}
