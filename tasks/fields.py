from typing import Any

from django.db import models
from pydantic_core import from_json, to_json


class JsonText(models.Field[Any, Any]):
    """A list or dict, stored as written. PostgreSQL's `jsonb` would reorder keys and refuse NUL."""

    empty_strings_allowed = False

    def get_internal_type(self) -> str:
        return "TextField"

    def from_db_value(self, value: str | None, *context: object) -> Any:
        return None if value is None else from_json(value)

    def get_prep_value(self, value: object) -> str | None:
        return None if value is None else to_json(value).decode()
