from argparse import ArgumentParser
from typing import Any

from translation.management import base


class Command(base.Command):
    help = "The decoder, with Moses's own flags. `mtreview moses --help` lists them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("flags", nargs="*")

    def run_from_argv(self, argv: list[str]) -> None:
        # Moses's flags follow rules of their own, and its -v is not Django's.
        super().run_from_argv([*argv[:2], "--", *argv[2:]])

    def handle(self, *args: Any, **options: Any) -> None:
        from translation.moses.program import run

        run(options["flags"], self.progress)
