from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from translation.engine.neural.requirements import require_installed
from translation.management import base


class Command(base.Command):
    help = "Make a model from a pretrained one: OPUS-MT (Marian), M2M-100, NLLB or T5."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("name", metavar="NAME", help="a name on the Hugging Face Hub, or a folder")
        add("--langs", type=base.language_pair, required=True, metavar="fi-en")
        add("--out", type=Path, required=True, metavar="DIR", help="a new folder for the model")

    def handle(self, *args: Any, **options: Any) -> None:
        require_installed()
        from translation.engine.neural.pretrained.importing import import_model

        import_model(options["name"], options["langs"], options["out"], self.progress)
        self.progress(f"The model is in {options['out']}")
