import sys
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path
from typing import Any

from translation.engine.output import Output
from translation.engine.parallel import cores, listed_batches, map_lines, streamed_batches
from translation.errors import InputError
from translation.formats.plain import read_lines, read_stream
from translation.management import base

Translator = Callable[[int, str], str]  # takes a line's number too


class Command(base.Command):
    help = "Translate ordinary text from standard input to standard output, line for line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--model", type=Path, required=True, metavar="DIR")
        one = parser.add_mutually_exclusive_group().add_argument
        one(
            "--engine",
            choices=["hybrid", "decoder", "ebmt"],
            default="hybrid",
            help="the example index and then the decoder, or the decoder or Lin-EBMT alone",
        )
        one("--drafts", type=Path, metavar="FILE", help="another system's output, to correct")

    def handle(self, *args: Any, **options: Any) -> None:
        source, model = sys.stdin.buffer, options["model"]
        if options["drafts"]:
            lines = read_stream(source, "The input")
            translator = _correcting(model, options["drafts"], len(lines))
            batches = listed_batches(lines)
        else:
            translator = _translating(model, options["engine"])
            # A file is read like any other. A pipe or a terminal is answered as its lines arrive.
            if source.seekable() and not source.isatty():
                batches = listed_batches(read_stream(source, "The input"))
            else:
                batches = streamed_batches(source)
        for batch in map_lines(translator, batches, cores()):
            sys.stdout.buffer.write("".join(f"{line}\n" for line in batch).encode())
            sys.stdout.buffer.flush()


def _translating(model: Path, engine: str) -> Translator:
    from translation.engine.model import LocalTranslator

    local = LocalTranslator(model)
    engines = {"hybrid": local.translate, "decoder": local.draft, "ebmt": local.hybrid.by_examples}
    engines[engine](".")  # loads the kernels once, before any worker is forked
    return lambda _, line: engines[engine](line).text


def _correcting(model: Path, file: Path, count: int) -> Translator:
    from translation.engine.memory.hybrid import Hybrid

    hybrid, drafts = Hybrid(model), read_lines(file)
    if hybrid.post_editor is None:
        raise InputError(f"{model} has not learnt from drafts. Adapt with --drafts first.")
    if len(drafts) != count:
        raise InputError(f"{file} has {len(drafts):,} lines, and the input has {count:,}.")
    return lambda number, line: hybrid.translate(line, lambda _: Output(drafts[number], [])).text
