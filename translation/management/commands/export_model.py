from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from translation.management import base


class Command(base.Command):
    help = "Write a model as the text files that real Moses loads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--model", type=Path, required=True, metavar="DIR")
        add("--out", type=Path, required=True, metavar="DIR", help="a new folder for the files")

    def handle(self, *args: Any, **options: Any) -> None:
        from translation.engine.model import open_model
        from translation.moses.export import export

        model = open_model(options["model"])
        self.progress("Writing the tables and language models")
        export(model, options["out"])
        self.progress(f"Start Moses in {options['out']} with: moses -f moses.ini")
