import sys
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from translation.engine.output import Output
from translation.engine.parallel import cores, listed_batches, map_lines, streamed_batches
from translation.engine.registry import engine_of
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
            results = map_lines(translator, listed_batches(lines), cores())
        else:
            results = _translating(model, options["engine"], source)
        for batch in results:
            sys.stdout.buffer.write("".join(f"{line}\n" for line in batch).encode())
            sys.stdout.buffer.flush()


def _translating(model: Path, engine: str, source: BinaryIO) -> Iterator[list[str]]:
    local = engine_of(model)["translator"](model)
    # A file is read like any other. A pipe or a terminal is answered as its lines arrive.
    if source.seekable() and not source.isatty():
        batches = listed_batches(read_stream(source, "The input"), local.batch_lines)
    else:
        batches = streamed_batches(source, local.batch_lines)
    if engine == "ebmt":
        local.hybrid.by_examples(".")
        return map_lines(lambda _, line: local.hybrid.by_examples(line).text, batches, cores())
    results: Iterator[list[str]] = local.lines(batches, engine == "hybrid")
    return results


def _correcting(model: Path, file: Path, count: int) -> Translator:
    from translation.engine.memory.hybrid import Hybrid

    hybrid, drafts = Hybrid(model), read_lines(file)
    if hybrid.post_editor is None:
        raise InputError(f"{model} has not learnt from drafts. Adapt with --drafts first.")
    if len(drafts) != count:
        raise InputError(f"{file} has {len(drafts):,} lines, and the input has {count:,}.")
    return lambda number, line: hybrid.translate(line, lambda _: Output(drafts[number], [])).text
