from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from translation.engine.registry import engine_of
from translation.management import base


class Command(base.Command):
    help = "Write a model for real Moses, or a neural one for transformers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--model", type=Path, required=True, metavar="DIR")
        add("--out", type=Path, required=True, metavar="DIR", help="a new folder for the files")

    def handle(self, *args: Any, **options: Any) -> None:
        engine_of(options["model"])["export"](options["model"], options["out"], self.progress)
