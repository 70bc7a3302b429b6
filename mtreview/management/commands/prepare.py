from typing import Any

from mtreview.launcher import local_site
from translation.management import site


class Command(site.Command):
    help = "Migrate and resume work, as `serve` does, before starting the processes yourself."
    migrates_postgresql = True

    def handle(self, *args: Any, **options: Any) -> None:
        local_site.resume_work()
        self.stdout.write("The database and the data folder are ready.")
