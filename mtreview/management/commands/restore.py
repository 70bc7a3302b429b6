import signal
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from mtreview.backups import restoring
from translation.management import site


class Command(site.Command):
    help = "Make an empty site, on SQLite or PostgreSQL, into the one that a backup holds."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="written by `mtreview backup`")

    def _migrate(self) -> None:
        """Skip migrating, since the rows go into the tables as they were at the backup."""

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no draft is left
        manifest = restoring.restore(file, self.progress)
        self.stdout.write(
            f"Restored {manifest}, as of {manifest.made_at}, into {settings.DATA_DIR}."
        )
