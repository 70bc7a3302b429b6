from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from translation.engine.parallel import cores, listed_batches, map_lines
from translation.engine.registry import engine_of
from translation.engine.storage.manifest import read_manifest
from translation.errors import InputError
from translation.formats import synthetic, writing
from translation.formats.entries import Reading
from translation.formats.synthetic import Machine, Pair, Synthesiser, Tally
from translation.formats.units import Langs
from translation.management import base, files

PROGRESS_EVERY = 1000  # sentences


def percentage(value: str) -> int:
    if not (value.isdecimal() and int(value) <= 100):
        raise ArgumentTypeError(f"{value!r} is not a whole number from 0 to 100")
    return int(value)


class Command(base.Command):
    help = "Make synthetic pairs from monolingual text, for `adapt --synthetic`."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", metavar="FILE", help="text in the language that --model translates from")
        add("--langs", type=base.language_pair, required=True, metavar="fi-en", help="of the pairs")
        add("--model", type=Path, required=True, metavar="DIR", help="may run either way")
        add("--second", type=Path, metavar="DIR", help="a model that has to agree with it")
        add("--back", type=Path, metavar="DIR", help="a model that has to bring the text back")
        for name, default, meaning in (
            ("agreement", synthetic.LEAST_AGREEMENT, "percentage of words in common"),
            ("round-trip", synthetic.LEAST_ROUND_TRIP, "BLEU of the back-translation"),
        ):
            text = f"{meaning}; {default} by default"
            add(f"--least-{name}", type=percentage, default=default, metavar="N", help=text)
        add("--out", type=Path, required=True, metavar="FILE.tsv")
        add("--overwrite", action="store_true", help="replace a file that exists")
        files.add_layout(parser)

    def handle(self, *args: Any, file: str, langs: Langs, out: Path, **options: Any) -> None:
        if out.suffix != ".tsv":
            raise InputError(f"--out is a table that marks each pair; name it {out.name}.tsv")
        files.keep_apart([Path(file)], [out])
        folders = [options[name] for name in ("model", "second", "back")]
        named = [folder and (str(folder), read_manifest(folder).langs) for folder in folders]
        side, tally = synthetic.machine_side(langs, *named), Tally()
        entries = Reading(file, named[0][1], layout=options["layout"])
        sentences = list(tally.suitable(entry.source for entry in entries))
        least = options["least_agreement"], options["least_round_trip"]
        translators = [folder and engine_of(folder)["translator"](folder) for folder in folders]
        workers = cores() if all(each.forks for each in translators if each) else 1
        system, second, back = (each and _machine(each) for each in translators)
        synthesiser = Synthesiser(side, system, second, back, *least)
        with writing.all_or_none(overwrite=options["overwrite"]) as write:
            made = self._made(synthesiser, sentences, workers)
            write(out, synthetic.table(tally.passed(made), langs))
            tally.require_pairs()
        self.progress(str(tally))

    def _made(
        self, synthesiser: Synthesiser, sentences: list[str], workers: int
    ) -> Iterator[Pair | str]:
        batches = listed_batches(sentences)
        outcomes = map_lines(lambda _, sentence: synthesiser.pair(sentence), batches, workers)
        for done, outcome in enumerate(chain.from_iterable(outcomes), start=1):
            if done % PROGRESS_EVERY == 0:
                self.progress(f"Translated {done:,} of {len(sentences):,} sentences")
            yield outcome


def _machine(translator: Any) -> Machine:
    translator.translate(".")  # loads the kernels once, before any worker is forked
    return lambda text: str(translator.translate(text).text)
