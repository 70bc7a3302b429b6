import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from translation.engine.parallel import cores, listed_batches, map_lines, streamed_batches
from translation.formats.plain import read_stream
from translation.management import base


class Command(base.Command):
    help = "Translate ordinary text from standard input to standard output, line for line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--model", type=Path, required=True, metavar="DIR")

    def handle(self, *args: Any, **options: Any) -> None:
        from translation.engine.model import LocalTranslator

        translator, source = LocalTranslator(options["model"]), sys.stdin.buffer
        translator.translate(".")  # loads the kernels once, before any worker is forked
        # A file is read like any other. A pipe or a terminal is answered as its lines arrive.
        if source.seekable() and not source.isatty():
            batches = listed_batches(read_stream(source, "The input"))
        else:
            batches = streamed_batches(source)
        for batch in map_lines(lambda _, line: translator.translate(line).text, batches, cores()):
            sys.stdout.buffer.write("".join(f"{line}\n" for line in batch).encode())
            sys.stdout.buffer.flush()
