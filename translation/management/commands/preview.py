import shutil
import tempfile
from argparse import ArgumentParser
from typing import Any

from translation.formats.writing import json_line
from translation.management import base, files


class Command(base.Command):
    help = "Print what an import would read, as JSON lines. Nothing is stored."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", help=files.HELP)
        parser.add_argument("--langs", type=base.language_pair, required=True, metavar="fi-en")
        parser.add_argument("--places", action="store_true", help="add document and position")
        files.add_arguments(parser)

    def handle(self, *args: Any, file: str, langs: tuple[str, str], **options: Any) -> None:
        reading = files.reading(file, langs, options)
        hidden = () if options["places"] else ("document", "position")
        # As in an import, a fault late in the file means that nothing comes of it.
        with tempfile.TemporaryFile("w+", encoding="utf-8") as lines:
            for entry in reading:
                fields = entry._asdict().items()
                lines.write(json_line({k: v for k, v in fields if v and k not in hidden}))
            lines.seek(0)
            self.stdout.ending = ""
            shutil.copyfileobj(lines, self.stdout)
        for reason, count in reading.left_out.items():
            self.progress(f"Left out {count:,} {reason}.")
