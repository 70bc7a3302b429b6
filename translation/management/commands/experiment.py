from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from translation.engine.examples import Example
from translation.engine.recipe_names import DECODER_RECIPES
from translation.engine.registry import engine_of
from translation.engine.storage.manifest import read_manifest
from translation.formats.corpus import read_corpus
from translation.management import base


class Command(base.Command):
    help = "Cross-validate adaptation recipes, and write a report."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--model", type=Path, required=True, metavar="DIR")
        add("--corpus", action="append", required=True, metavar="PREFIX", help="may be repeated")
        add("--out", type=Path, required=True, metavar="DIR", help="a new folder for the report")
        add(
            "--recipes",
            nargs="+",
            metavar="NAME",
            help=f"any of {', '.join(DECODER_RECIPES)} (default: the thesis's, B1 to P2); "
            "for a neural model B2, cautious or auto (default: the first two)",
        )
        add("--folds", type=int, default=10)
        add("--seed", type=int, default=0)
        add("--tune", action="store_true", help="tune every recipe in every fold")

    def handle(self, *args: Any, **options: Any) -> None:
        from translation.engine.experiment.runner import run_experiment

        langs = read_manifest(options["model"]).langs
        pairs = read_corpus(options["corpus"], langs, progress=self.progress)
        recipes = options["recipes"] or engine_of(options["model"]).compared
        run_experiment(
            options["model"],
            [Example(*pair) for pair in pairs],
            options["out"],
            recipes=" ".join(recipes).replace(",", " ").split(),
            folds=options["folds"],
            seed=options["seed"],
            tune=options["tune"],
            progress=self.progress,
        )
        self.progress(f"The report is {options['out'] / 'report.html'}")
