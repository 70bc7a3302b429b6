"""Works on many rows at once: in batches that fit a query, and without making model objects."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from django.db import connection, models

_PARAMETERS = 999  # in one query, on old SQLite
T = TypeVar("T")


def batched(items: Iterable[T], size: int = 900) -> Iterator[list[T]]:
    """Split items into lists, by default of as many as fit one query beside its other values."""
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])


def insert(
    model: type[models.Model],
    names: Sequence[str],
    rows: Sequence[tuple[Any, ...]],
    **constants: object,
) -> int:
    """Insert rows of values for the named fields, skip duplicates, and return how many went in."""
    fields = {field.name: field for field in model._meta.concrete_fields}
    rest = [f for f in fields.values() if not (f.name in names or f.primary_key or f.generated)]
    fixed = [f.get_db_prep_save(constants.get(f.name, f.get_default()), connection) for f in rest]
    quote = connection.ops.quote_name
    columns = ", ".join(quote(str(f.column)) for f in [*map(fields.__getitem__, names), *rest])
    places = f"({', '.join(['%s'] * (len(names) + len(rest)))})"
    size, inserted = _PARAMETERS // (len(names) + len(rest)), 0
    with connection.cursor() as cursor:
        for some in batched(rows, size):
            cursor.execute(
                f"INSERT INTO {quote(model._meta.db_table)} ({columns}) "
                f"VALUES {', '.join([places] * len(some))} ON CONFLICT DO NOTHING",
                list(chain.from_iterable((*row, *fixed) for row in some)),
            )
            inserted += cursor.rowcount
    return inserted
