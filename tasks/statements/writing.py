"""Inserts and updates rows. No model signal is sent."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Self

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.base import ModelState

_AS_THEY_ARE = {type(None), bool, int, float, str}


class Row(models.Model):
    """It remembers what the database holds, so that only what has changed is written."""

    _stored: dict[str, Any]

    class Meta:
        abstract = True

    @classmethod
    def from_db(cls, *args: Any, **kwargs: Any) -> Self:
        row = super().from_db(*args, **kwargs)
        row._stored = vars(row).copy()
        return row

    @classmethod
    def new(cls, **values: Any) -> Self:
        """As the constructor, but it takes foreign keys by their ids only."""
        if unknown := values.keys() - _defaults(cls).keys():
            raise TypeError(f"{cls.__name__} has no field {unknown}.")
        return cls._of(_defaults(cls) | values)

    @classmethod
    def loaded(cls, values: dict[str, Any]) -> Self:
        """As `from_db`, with a value for every field."""
        row = cls._of(values)
        row._state.adding, row._state.db, row._stored = False, DEFAULT_DB_ALIAS, values
        return row

    @classmethod
    def _of(cls, values: dict[str, Any]) -> Self:
        row = cls.__new__(cls)  # `__init__` takes longer than SQLite does to insert the row
        vars(row).update(values, _state=ModelState())
        return row

    def store(self) -> None:
        """As `save`. Replace a list or dict in order to change it: rows share their defaults."""
        if self._state.adding:
            self._insert()
        else:
            self._update()
        self._state.adding, self._stored = False, vars(self).copy()

    @classmethod
    def store_all(cls, rows: Sequence[Self]) -> None:
        """As `bulk_create`, but the rows do not learn their ids."""
        if rows:
            connection, (sql, fields) = connections[DEFAULT_DB_ALIAS], _insertion(cls)
            with connection.cursor() as cursor:
                cursor.executemany(sql, [row._values(fields, connection) for row in rows])

    def _insert(self) -> None:
        connection, (sql, fields) = connections[DEFAULT_DB_ALIAS], _insertion(type(self))
        returning = self.pk is None and connection.vendor != "sqlite"
        with connection.cursor() as cursor:
            cursor.execute(sql + " RETURNING id" * returning, self._values(fields, connection))
            if self.pk is None:
                self.pk = cursor.fetchone()[0] if returning else cursor.lastrowid

    def _update(self) -> None:
        changed = {name for name, now in vars(self).items() if now != self._stored.get(name, ...)}
        if fields := [field for field in _fields(type(self)) if field.attname in changed]:
            connection, key = connections[DEFAULT_DB_ALIAS], self._meta.pk
            changes = ", ".join(f'"{field.column}" = %s' for field in fields)
            sql = f'UPDATE "{self._meta.db_table}" SET {changes} WHERE "{key.column}" = %s'
            with connection.cursor() as cursor:
                cursor.execute(sql, self._values([*fields, key], connection))

    def _values(
        self, fields: Sequence[models.Field[Any, Any]], connection: BaseDatabaseWrapper
    ) -> list[Any]:
        values = vars(self)
        return [
            value if type(value := values[f.attname]) in _AS_THEY_ARE
            else f.get_db_prep_save(value, connection)
            for f in fields
        ]  # fmt: skip


@cache
def _defaults(model: type[Row]) -> dict[str, Any]:
    fields = model._meta.concrete_fields
    return {field.attname: None if field.primary_key else field.get_default() for field in fields}


@cache
def _fields(model: type[Row]) -> list[models.Field[Any, Any]]:
    return [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]


@cache
def _insertion(model: type[Row]) -> tuple[str, list[models.Field[Any, Any]]]:
    fields = _fields(model)
    columns, slots = ", ".join(f'"{f.column}"' for f in fields), ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({slots})', fields
