"""Builds the database that a backup describes, so that it appears whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.apps.registry import Apps
from django.db import connection, transaction
from django.db.migrations import Migration
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from feedback.models import Volunteer
from mtreview.backups.rows import on_sqlite, query, quoted, tables
from translation.engine.storage.folders import sync
from translation.errors import InputError
from translation.models import Project


def has_data() -> bool:
    """Say whether the site has an account or a project, to which all its other data belongs."""
    own = {model._meta.db_table for model in (Volunteer, Project)}
    present = own.intersection(connection.introspection.table_names())
    return any(query(f"SELECT 1 FROM {quoted(table)} LIMIT 1") for table in present)


def has_other_clients() -> bool:
    """Say whether anyone else is connected to PostgreSQL, perhaps from another machine."""
    return not on_sqlite() and bool(
        query(
            "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
            "AND usename IS NOT NULL AND pid <> pg_backend_pid() "
            "AND coalesce(backend_type, 'client backend') = 'client backend'"
        )
    )


def latest_models() -> Apps:
    """Return all models, even those that this process has not imported, from the migrations."""
    return MigrationLoader(None).project_state().apps


def models_after(plan: list[Migration]) -> Apps:
    """Return the models as these migrations leave them."""
    nodes = [(each.app_label, each.name) for each in plan]
    return MigrationLoader(None).project_state(nodes).apps


def pending_migrations() -> list[Migration]:
    executor = MigrationExecutor(connection)
    return [each for each, _ in executor.migration_plan(executor.loader.graph.leaf_nodes())]


def applied_migrations() -> list[str]:
    return sorted(map(".".join, MigrationExecutor(connection).recorder.applied_migrations()))


def plan_for(names: list[str], of: object) -> list[Migration]:
    """Return the named migrations, in an order in which they can be applied."""
    executor = MigrationExecutor(connection)
    whole = executor.migration_plan(executor.loader.graph.leaf_nodes(), clean_start=True)
    known = {str(migration): migration for migration, _ in whole}
    if unknown := sorted(set(names) - set(known)):
        raise InputError(
            f"{of} is from a later version of mtreview, with the migration {unknown[0]}; "
            "upgrade mtreview"
        )
    return [migration for name, migration in known.items() if name in names]


def migrate(plan: list[Migration]) -> Apps:
    """Apply the migrations, and return their models. Unlike the command, add no content types."""
    return MigrationExecutor(connection).migrate(None, [(each, False) for each in plan]).apps


@contextmanager
def keeping_last_ids() -> Iterator[None]:
    """Keep migrations from freeing the ids of deleted rows, such as that behind a pseudonym.

    On SQLite they rebuild a table, whose counter then starts from the highest id that is left.
    """
    counted = on_sqlite() and query("SELECT 1 FROM sqlite_master WHERE name = 'sqlite_sequence'")
    before = query("SELECT seq, name FROM sqlite_sequence") if counted else []
    try:
        yield
    finally:
        for last, table in before:
            query("UPDATE sqlite_sequence SET seq = max(seq, %s) WHERE name = %s", [last, table])


@contextmanager
def replacement() -> Iterator[None]:
    """Give the block an empty database, which replaces the site's only if the block ends well."""
    if on_sqlite():
        with _draft_file():
            yield
        return
    with transaction.atomic():
        query("SET LOCAL statement_timeout = 0")
        own = ", ".join(map(quoted, ["django_migrations", *tables(latest_models())]))
        query(f"DROP TABLE IF EXISTS {own} CASCADE")
        yield
        query("ANALYZE")


@contextmanager
def _draft_file() -> Iterator[None]:
    """Build the database in a temporary file, as Django cannot migrate SQLite in a transaction."""
    final = Path(connection.settings_dict["NAME"])
    draft = final.with_name(f".{final.name}.partial")

    def close_and_remove(database: Path) -> None:
        connection.close()
        for ending in "-wal", "-shm", "-journal", "":
            Path(f"{database}{ending}").unlink(missing_ok=True)

    close_and_remove(draft)
    connection.settings_dict["NAME"] = draft
    try:
        query("PRAGMA journal_mode = MEMORY")  # so that each page is written once
        yield
        connection.close()
        sync(draft)
        close_and_remove(final)
        draft.replace(final)
        sync(final.parent)
    finally:
        close_and_remove(draft)
        connection.settings_dict["NAME"] = final


@contextmanager
def loading(names: list[str]) -> Iterator[None]:
    """Drop indexes and keys while the block loads rows, which is much quicker, and restore them."""
    with connection.constraint_checks_disabled(), transaction.atomic():
        lifted = _liftable(names)
        for drop, _ in lifted:
            query(drop)
        yield
        for _, create in reversed(lifted):
            query(create)
        connection.check_constraints()


def _liftable(names: list[str]) -> list[tuple[str, str]]:
    """Return for each key and index the SQL that drops it and that restores it, in drop order."""
    if on_sqlite():
        return query(
            "SELECT 'DROP INDEX \"' || name || '\"', sql FROM sqlite_master "
            "WHERE type = 'index' AND sql IS NOT NULL"
        )
    keys = """SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
            format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s',
                conrelid::regclass, conname, pg_get_constraintdef(oid))
        FROM pg_constraint WHERE contype IN ('f', 'p', 'u') AND conrelid = ANY(%s::regclass[])
        ORDER BY contype"""
    indexes = """SELECT format('DROP INDEX %%s', indexrelid::regclass), pg_get_indexdef(indexrelid)
        FROM pg_index WHERE indrelid = ANY(%s::regclass[])
            AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid)"""
    return [row for sql in (keys, indexes) for row in query(sql, [list(map(quoted, names))])]
