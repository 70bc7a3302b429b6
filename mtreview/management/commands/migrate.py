from typing import Any

from django.core.management import CommandError
from django.core.management.commands import migrate

from mtreview import ownership
from mtreview.backups import database, upgrades
from translation.errors import InputError


class Command(migrate.Command):
    help = "Bring the database up to date, keeping a backup of the site for a week."

    def handle(self, *args: Any, **options: Any) -> None:
        if database.has_data():  # an empty one may be where the site is about to move
            ownership.require()
        if not (options["plan"] or options["check_unapplied"]):
            try:
                upgrades.keep_copy(lambda line: self.stderr.write(line, style_func=str))
            except InputError as error:
                raise CommandError(str(error)) from error
        with database.keeping_last_ids():
            super().handle(*args, **options)
