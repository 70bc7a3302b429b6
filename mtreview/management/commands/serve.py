from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from feedback.models import Volunteer
from mtreview.launcher import local_site
from translation.management import site


class Command(site.Command):
    help = "Run the web server, the workers, the scheduler and the decoder until Ctrl-C."
    migrates_postgresql = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="default: %(default)s")
        parser.add_argument(
            "--host",
            default=local_site.LOOPBACK,
            help="default: %(default)s, this machine only; for others, also set SITE_URL",
        )

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        with local_site.launch(host, port, self.progress) as running:
            self.prepare(running, **options)
            self.progress("Starting the web server, the workers and the scheduler.")
            running.start()
            self.stdout.write(
                f"\nmtreview is running at {running.url}\n\n"
                f"  Admin  {running.url}admin/\n"
                f"  Login  {self.admin_login()}\n"
                f"  Data   {settings.DATA_DIR}\n\n"
                "Ctrl-C stops it."
            )
            self.stdout.flush()
            running.keep_running()

    def prepare(self, running: local_site.Site, **options: Any) -> None:
        """Do what a subclass needs done before the site opens."""

    def admin_login(self) -> str:
        if Volunteer.objects.filter(is_superuser=True).exists():
            return "your admin account"
        return "none yet; make one with `mtreview createsuperuser`"
