from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from translation.engine.examples import VOUCHING, Example
from translation.engine.recipe_names import LAYER, RECIPES
from translation.engine.registry import engine_of
from translation.engine.storage.manifest import read_manifest
from translation.errors import InputError
from translation.formats import synthetic
from translation.formats.corpus import read_corpus
from translation.formats.plain import read_lines
from translation.management import base


class Command(base.Command):
    help = "Adapt a model to in-domain sentence pairs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--model", type=Path, metavar="DIR")
        add("--langs", type=base.language_pair, help="with no model: learn around another system")
        add("--drafts", type=Path, metavar="FILE", help="that system's output, line for line")
        add("--corpus", action="append", default=[], metavar="PREFIX", help="may be repeated")
        add("--synthetic", action="append", default=[], metavar="FILE", help="from `synthesise`")
        add("--out", type=Path, required=True, metavar="DIR", help="a new folder for the model")
        add("--recipe", choices=RECIPES, default="auto", metavar="NAME", help=", ".join(RECIPES))
        add("--tune", action="store_true", help="tune a recipe that is not tuned by default")
        add("--source-text", type=Path, metavar="FILE", help="sentences for self-training")
        add("--target-text", type=Path, metavar="FILE", help="more text for the language model")
        add("--tags", type=Path, metavar="FILE", help="target text as word|TAG, for factored")

    def handle(self, *args: Any, **options: Any) -> None:
        _check(options)
        files = options["source_text"], options["target_text"], options["tags"]
        source, target, tagged = (read_lines(file) if file else [] for file in files)
        with _starting_point(options["model"], options["langs"]) as model:
            engine_of(model)["adapt"](
                model,
                self._examples(read_manifest(model).langs, options),
                options["out"],
                recipe=LAYER if options["drafts"] else options["recipe"],
                tune=options["tune"],
                source_text=source,
                target_text=target,
                tagged_text=tagged,
                progress=self.progress,
            )
        if left_out := read_manifest(options["out"]).trained_on["corrections_left_out"]:
            self.progress(
                f"Pairs that teach other sentences nothing, being empty, very long or unlike "
                f"translations: {left_out:,}"
            )
        self.progress(f"The model is in {options['out']}")

    def _examples(self, langs: tuple[str, str], options: dict[str, Any]) -> list[Example]:
        pairs = read_corpus(options["corpus"], langs, progress=self.progress)
        drafts = read_lines(options["drafts"]) if options["drafts"] else [""] * len(pairs)
        if len(drafts) != len(pairs):
            raise InputError(
                f"{options['drafts']} has {len(drafts):,} lines, for {len(pairs):,} pairs."
            )
        made = read_corpus(options["synthetic"], langs, progress=self.progress, synthetic=True)
        return [
            *(
                Example(*pair, votes=VOUCHING, draft=draft)
                for pair, draft in zip(pairs, drafts, strict=True)
            ),
            *(synthetic.example(*pair) for pair in made),
        ]


def _check(options: dict[str, Any]) -> None:
    if bool(options["model"]) == bool(options["langs"]):
        raise InputError("Give --model, or for another system's output --langs and --drafts.")
    if not any(options[name] for name in ("corpus", "synthetic", "source_text", "target_text")):
        raise InputError("Give something to adapt to: --corpus, --target-text or --source-text.")
    if bool(options["source_text"]) != (options["recipe"] == "self-training"):
        raise InputError("--source-text and --recipe self-training go together.")
    if options["tags"] and options["recipe"] != "factored":
        raise InputError("--tags goes with --recipe factored.")
    if (options["drafts"] or options["langs"]) and options["recipe"] not in {"auto", LAYER}:
        raise InputError(f"Another system's output is learnt from by --recipe {LAYER} alone.")


@contextmanager
def _starting_point(model: Path | None, langs: tuple[str, str]) -> Iterator[Path]:
    if model:
        yield model
        return
    from translation.engine.adaptation import layer

    with TemporaryDirectory(prefix="mtreview-") as scratch:
        layer.start(langs, Path(scratch, "empty"))
        yield Path(scratch, "empty")
