from argparse import ArgumentParser
from typing import Any

from translation.formats.entries import read_entries
from translation.formats.writing import json_line
from translation.management import base


class Command(base.Command):
    help = "Print what an import would read, as JSON lines. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help="a file of sentences, or a corpus prefix")
        parser.add_argument("--langs", type=base.language_pair, required=True, metavar="fi-en")

    def handle(self, *args: Any, file: str, langs: tuple[str, str], **options: Any) -> None:
        for entry in read_entries(file, langs):
            target = {"target": entry.target} if entry.target else {}
            self.stdout.write(json_line({"source": entry.source, **target}))
