"""Inserts and updates rows. No model signal is sent."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Self

from django.db import DEFAULT_DB_ALIAS, connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models.base import ModelState

Statement = tuple[str, list[models.Field[Any, Any]]]  # SQL, and the fields that fill it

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
        self.store_all([self])

    @classmethod
    def store_all(cls, rows: Iterable[Self]) -> None:
        """Rows whose changes are in the same fields share a statement."""
        connection = connections[DEFAULT_DB_ALIAS]
        alike = defaultdict(list)
        for row in rows:
            if row._state.adding:
                row._insert(connection)
            elif changed := row._changed():
                alike[changed].append(row)
            row._state.adding, row._stored = False, vars(row).copy()
        for changed, group in alike.items():
            _execute(_update(cls, changed), group)

    @classmethod
    def insert_all(cls, rows: Sequence[Self]) -> None:
        """As `bulk_create`, but the rows do not learn their ids."""
        if rows:
            _execute(_insertion(cls), rows)

    def _insert(self, connection: BaseDatabaseWrapper) -> None:
        sql, fields = _insertion(type(self))
        returning = self.pk is None and connection.vendor != "sqlite"
        with connection.cursor() as cursor:
            cursor.execute(sql + " RETURNING id" * returning, self._values(fields, connection))
            if self.pk is None:
                self.pk = cursor.fetchone()[0] if returning else cursor.lastrowid

    def _changed(self) -> tuple[str, ...]:
        now, stored = vars(self), self._stored
        names = _defaults(type(self)).keys() & now.keys()
        return tuple(sorted([name for name in names if now[name] != stored.get(name, ...)]))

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
def _insertion(model: type[Row]) -> Statement:
    fields = [field for field in model._meta.concrete_fields if field is not model._meta.auto_field]
    columns, slots = ", ".join(f'"{f.column}"' for f in fields), ", ".join(["%s"] * len(fields))
    return f'INSERT INTO "{model._meta.db_table}" ({columns}) VALUES ({slots})', fields


@cache
def _update(model: type[Row], changed: tuple[str, ...]) -> Statement:
    fields = [field for field in model._meta.concrete_fields if field.attname in changed]
    changes, key = ", ".join(f'"{f.column}" = %s' for f in fields), model._meta.pk
    sql = f'UPDATE "{model._meta.db_table}" SET {changes} WHERE "{key.column}" = %s'
    return sql, [*fields, key]


def _execute(statement: Statement, rows: Sequence[Row]) -> None:
    connection, (sql, fields) = connections[DEFAULT_DB_ALIAS], statement
    values = [row._values(fields, connection) for row in rows]
    with connection.cursor() as cursor:
        if len(values) == 1:
            cursor.execute(sql, values[0])
        else:
            cursor.executemany(sql, values)
