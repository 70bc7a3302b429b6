import signal
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from mtreview.backups import saving
from translation.management import site


class Command(site.Command):
    help = "Save the database, the models in use and the secret key in one file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE", help="such as site.zip")
        parser.add_argument("--overwrite", action="store_true", help="replace a file that exists")

    def _migrate(self) -> None:
        """Skip migrating, since a backup changes nothing, and may be made before an upgrade."""

    def handle(self, *args: Any, file: Path, overwrite: bool, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no draft is left
        manifest = saving.save(file, overwrite=overwrite, say=self.progress)
        self.stdout.write(f"Saved {manifest} in {file} ({file.stat().st_size / 1e6:,.1f} MB).")
