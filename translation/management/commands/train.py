from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from translation.engine.settings import PRESETS, UNITS
from translation.errors import InputError
from translation.formats.corpus import read_corpus
from translation.formats.plain import read_lines
from translation.management import base

_SETTINGS = "units", "categories", "prune", "tokenized"


class Command(base.Command):
    help = "Train a baseline model on a parallel corpus."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--langs", type=base.language_pair, required=True, help="such as fi-en")
        add("--corpus", action="append", required=True, metavar="PREFIX", help="may be repeated")
        add("--out", type=Path, required=True, metavar="DIR", help="a new folder for the model")
        add("--preset", choices=PRESETS, default="auto", help="our defaults, or Moses's")
        add("--units", choices=UNITS, help="what to translate; morphs splits only the source side")
        add("--categories", action="store_true", help="tag morphs as prefix, stem or suffix")
        add("--prune", action="store_true", help="keep only significant phrase pairs")
        add("--tokenized", action="store_true", help="take the text as it is")
        add("--alignment", type=Path, metavar="FILE", help="word links to use, such as 0-0 1-2")

    def handle(self, *args: Any, **options: Any) -> None:
        from translation.engine.training.train import train

        if options["alignment"] and not options["tokenized"]:
            raise InputError("--alignment counts the tokens of tokenised text: add --tokenized.")
        chosen = {name: options[name] for name in _SETTINGS if options[name]}
        train(
            read_corpus(options["corpus"], options["langs"], progress=self.progress),
            options["langs"],
            options["out"],
            settings=replace(PRESETS[options["preset"]], **chosen),
            alignment=read_lines(options["alignment"]) if options["alignment"] else None,
            progress=self.progress,
        )
        self.progress(f"The model is in {options['out']}")
