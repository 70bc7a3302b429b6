"""Dumps and loads a table's rows, on SQLite or PostgreSQL, a batch at a time.

Values are JSON's own: numbers, null, and text for all else. A time is in UTC, in the very form that
Django gives it on SQLite, which compares times as text. No model object is made, so nothing is
rounded, defaulted or stamped with the present.
"""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any

from django.apps.registry import Apps
from django.db import connection, transaction
from django.db.models import Field, Model

from mtreview.backups.archive import Table

BATCH = 1_000
_SQLITE = {
    "BooleanField": "{} + 0",  # an expression escapes the driver's converters
    "DateField": "CAST({} AS TEXT)",
    "DateTimeField": "CAST({} AS TEXT)",
    "BinaryField": "CASE WHEN {0} IS NOT NULL THEN lower(hex({0})) END",
}
_POSTGRESQL = {
    "BooleanField": "{}::int",
    "DateField": "to_char({}, 'YYYY-MM-DD')",
    "DateTimeField": "replace(to_char({} AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.US'), "
    "'.000000', '')",
    "BinaryField": "encode({}, 'hex')",
    "JSONField": "{}::text",
}


def on_sqlite() -> bool:
    return connection.vendor == "sqlite"


def query(sql: str, parameters: Sequence[Any] | None = None) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall()) if cursor.description else []


def quoted(name: str) -> str:
    return connection.ops.quote_name(name)


def tables(apps: Apps) -> dict[str, type[Model]]:
    models = apps.get_models(include_auto_created=True)
    return {model._meta.db_table: model for model in models if not model._meta.proxy}


def _stored(model: type[Model]) -> "dict[str, Field[Any, Any]]":
    return {str(f.column): f for f in model._meta.local_concrete_fields if not f.generated}


@contextmanager
def snapshot() -> Iterator[None]:
    """Let the block read the database as of one moment, without making any writer wait."""
    if on_sqlite():
        query("BEGIN DEFERRED")  # Django's own transactions take the write lock
        try:
            yield
        finally:
            query("ROLLBACK")
    else:
        with transaction.atomic():
            query("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            query("SET LOCAL statement_timeout = 0")
            query("SET LOCAL extra_float_digits = 1")  # whatever the server's own setting
            yield


def dump(model: type[Model], out: IO[bytes]) -> Table:
    """Write a table's rows, with a JSON array of them on each line."""
    forms, fields, count = _SQLITE if on_sqlite() else _POSTGRESQL, _stored(model), 0
    values = [forms.get(f.get_internal_type(), "{}").format(quoted(c)) for c, f in fields.items()]
    table, key = quoted(model._meta.db_table), quoted(str(model._meta.pk.column))
    with connection.chunked_cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(values)} FROM {table} ORDER BY {key}")
        while batch := cursor.fetchmany(BATCH):
            out.write(
                json.dumps(batch, separators=(",", ":"), check_circular=False).encode() + b"\n"
            )
            count += len(batch)
    return Table(list(fields), count, _last_id(model))


def _last_id(model: type[Model]) -> int:
    table, key = model._meta.db_table, model._meta.auto_field
    if key is None:
        return 0
    if on_sqlite():
        given = query("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
    else:
        sql = "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))"
        given = query(sql, [quoted(table), key.column])
    highest = query(f"SELECT max({quoted(str(key.column))}) FROM {quoted(table)}")
    return max(given[0][0] or 0, highest[0][0] or 0)


def load(model: type[Model], table: Table, lines: Iterable[bytes]) -> None:
    name, fields = model._meta.db_table, _stored(model)
    binary = [fields[column].get_internal_type() == "BinaryField" for column in table.columns]
    into = f"{quoted(name)} ({', '.join(map(quoted, table.columns))})"
    query(f"DELETE FROM {quoted(name)}")  # a migration may have put rows there
    for line in lines:
        (_insert if on_sqlite() else _copy)(into, binary, json.loads(line))
    if (key := model._meta.auto_field) and table.last_id:
        if on_sqlite():
            query("DELETE FROM sqlite_sequence WHERE name = %s", [name])
            query("INSERT INTO sqlite_sequence VALUES (%s, %s)", [name, table.last_id])
        else:
            sql = "SELECT setval(pg_get_serial_sequence(%s, %s), %s)"
            query(sql, [quoted(name), key.column, table.last_id])


def _insert(into: str, binary: list[bool], batch: list[list[Any]]) -> None:
    for place in (place for place, is_binary in enumerate(binary) if is_binary):
        for row in batch:
            row[place] = row[place] if row[place] is None else bytes.fromhex(row[place])
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {into} VALUES ({', '.join(['%s'] * len(binary))})", batch)


def _copy(into: str, binary: list[bool], batch: list[list[Any]]) -> None:
    """Load rows into PostgreSQL as CSV, in which an empty field is null unless it is quoted."""
    columns = map(_as_csv, zip(*batch, strict=True), binary)
    text = "\n".join(map(",".join, zip(*columns, strict=True)))
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.copy_expert(f"COPY {into} FROM STDIN (FORMAT csv)", io.StringIO(f"{text}\n", ""))


def _as_csv(column: Sequence[Any], binary: bool) -> list[str]:
    opening = '"\\x' if binary else '"'
    return [
        opening + value.replace('"', '""') + '"'
        if isinstance(value, str)
        else ("" if value is None else str(value))
        for value in column
    ]
