from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from translation.engine.errors import InputError
from translation.engine.examples import Example
from translation.engine.manifest import read_manifest
from translation.engine.recipe_names import RECIPES
from translation.formats.corpus import read_corpus
from translation.formats.plain import read_lines
from translation.management import base


class Command(base.Command):
    help = "Adapt a model to in-domain sentence pairs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--model", type=Path, required=True, metavar="DIR")
        add("--corpus", action="append", default=[], metavar="PREFIX", help="may be repeated")
        add("--out", type=Path, required=True, metavar="DIR", help="a new folder for the model")
        add("--recipe", choices=RECIPES, default="auto", metavar="NAME", help=", ".join(RECIPES))
        add("--tune", action="store_true", help="tune a recipe that is not tuned by default")
        add("--source-text", type=Path, metavar="FILE", help="sentences for self-training")
        add("--target-text", type=Path, metavar="FILE", help="more text for the language model")

    def handle(self, *args: Any, **options: Any) -> None:
        from translation.engine.adaptation import adapt

        source, target = options["source_text"], options["target_text"]
        if not (options["corpus"] or source or target):
            raise InputError(
                "Give something to adapt to: --corpus, --target-text or --source-text."
            )
        if bool(source) != (options["recipe"] == "self-training"):
            raise InputError("--source-text and --recipe self-training go together.")
        langs = read_manifest(options["model"]).langs
        pairs = read_corpus(options["corpus"], langs, progress=self.progress)
        adapt(
            options["model"],
            [Example(*pair) for pair in pairs],
            options["out"],
            recipe=options["recipe"],
            tune=options["tune"],
            source_text=read_lines(source) if source else (),
            target_text=read_lines(target) if target else (),
            progress=self.progress,
        )
        if left_out := read_manifest(options["out"]).trained_on["corrections_left_out"]:
            self.progress(
                f"Left out {left_out:,} pairs that are empty, very long or no translations"
            )
        self.progress(f"The model is in {options['out']}")
