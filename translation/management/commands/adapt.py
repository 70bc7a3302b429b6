from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from translation.engine.examples import Example
from translation.engine.manifest import read_manifest
from translation.formats.corpus import read_corpus
from translation.management import base


class Command(base.Command):
    help = "Adapt a model to in-domain sentence pairs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--model", type=Path, required=True, metavar="DIR")
        add("--corpus", action="append", required=True, metavar="PREFIX", help="may be repeated")
        add("--out", type=Path, required=True, metavar="DIR", help="a new folder for the model")

    def handle(self, *args: Any, **options: Any) -> None:
        from translation.engine.adaptation import adapt

        langs = read_manifest(options["model"]).langs
        pairs = read_corpus(options["corpus"], langs, progress=self.progress)
        examples = [Example(*pair) for pair in pairs]
        adapt(options["model"], examples, options["out"], progress=self.progress)
        self.progress(f"The model is in {options['out']}")
