"""The base of commands that use the site's database."""

from typing import Any

from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor

from translation.management import base


class Command(base.Command):
    # A shared PostgreSQL database changes shape only when the site starts or someone asks.
    migrates_postgresql = False

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            self._migrate()
            return super().execute(*args, **options)
        except OperationalError as error:
            raise CommandError(f"database: {' '.join(str(error).split())}") from error

    def _migrate(self) -> None:
        executor = MigrationExecutor(connection)
        if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
            return
        if connection.vendor != "sqlite" and not self.migrates_postgresql:
            raise CommandError("the database is not up to date; run `mtreview migrate`")
        call_command("migrate", verbosity=0, skip_checks=True)
