"""Queries whose SQL is written once, for the few that every step of every round makes.

Django takes several times longer to turn a query set into SQL than a database takes to answer.
A function decorated here describes its query in the usual way, but is called only once, with
placeholders for its arguments. So it may only pass them to lookups and assignments.
"""

import copy
import inspect
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connection, connections
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.sql import UpdateQuery

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
Update = tuple[QuerySet[Any], dict[str, Any]]  # the rows, and their new values


class _Placeholder(Expression):
    def __init__(self, position: int) -> None:
        super().__init__(Field())
        self.position = position

    def as_sql(self, *_: Any, **__: Any) -> tuple[str, Any]:
        return "%s", [self]


def rows(describe: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    @cache
    def compiled() -> tuple[QuerySet[Any, Row], Any, str, Any]:
        queryset = _described(describe)
        compiler = queryset.query.clone().get_compiler(DEFAULT_DB_ALIAS)
        sql, parameters = compiler.as_sql()
        converters = compiler.get_converters([column for column, *_ in compiler.select])
        compiler.get_converters = lambda columns: converters
        return queryset, compiler, sql, parameters

    @wraps(describe)
    def run(*arguments: Any) -> list[Row]:
        template, compiler, sql, parameters = compiled()
        compiler = copy.copy(compiler)
        compiler.connection = connections[DEFAULT_DB_ALIAS]  # each thread has its own
        compiler.as_sql = lambda: (sql, _bound(parameters, arguments))
        queryset = template.all()
        vars(queryset.query)["get_compiler"] = lambda *_, **__: compiler
        return list(queryset)

    return run  # type: ignore[return-value]


def update(describe: Callable[Arguments, Update]) -> Callable[Arguments, int]:
    """The result returns the number of rows that matched."""
    compiled = cache(lambda: _update_sql(*_described(describe)))

    @wraps(describe)
    def run(*arguments: Any) -> int:
        return _execute(*compiled(), arguments)

    return run  # type: ignore[return-value]


def save(row: Model, fields: Iterable[str]) -> None:
    """Like `row.save(update_fields=fields)`, for fields of plain values, and without signals."""
    names = ("pk", *fields)
    _execute(*_save_sql(type(row), names), [getattr(row, name) for name in names])


@cache
def _save_sql(model: type[Model], names: tuple[str, ...]) -> tuple[str, Any]:
    values = {name: _Placeholder(position) for position, name in enumerate(names)}
    return _update_sql(model._base_manager.filter(pk=values.pop("pk")), values)


def _described(describe: Callable[..., Any]) -> Any:
    return describe(*map(_Placeholder, range(len(inspect.signature(describe).parameters))))


def _update_sql(queryset: QuerySet[Any], values: dict[str, Any]) -> tuple[str, Any]:
    query: Any = queryset.query.chain(UpdateQuery)
    query.add_update_values(values)
    sql, parameters = query.get_compiler(DEFAULT_DB_ALIAS).as_sql()
    return sql, parameters


def _execute(sql: str, parameters: Any, arguments: Any) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, _bound(parameters, arguments))
        return int(cursor.rowcount)


def _bound(parameters: Any, arguments: Any) -> list[Any]:
    return [
        _adapted(arguments[each.position]) if isinstance(each, _Placeholder) else each
        for each in parameters
    ]


def _adapted(value: Any) -> Any:
    return connection.ops.adapt_datetimefield_value(value) if isinstance(value, datetime) else value
