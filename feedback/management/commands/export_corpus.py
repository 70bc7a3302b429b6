from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from feedback.exporting import FORMATS, export_corpus
from translation import curation
from translation.management import site


class Command(site.Command):
    help = "Write a project's corrections as line-aligned text, or as JSON lines with ratings."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--format", choices=FORMATS, default="text")
        parser.add_argument(
            "--out",
            type=Path,
            required=True,
            metavar="PATH",
            help="the file, or for text the prefix of the two files",
        )
        parser.add_argument("--overwrite", action="store_true", help="replace existing files")

    def handle(self, *args: Any, **options: Any) -> None:
        project = curation.find_project(options["project"])
        report = export_corpus(
            project, options["format"], options["out"], overwrite=options["overwrite"]
        )
        self.stdout.write(str(report))
