from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction

from translation import curation
from translation.engine.errors import InputError
from translation.formats.entries import read_entries
from translation.importing import import_entries
from translation.management import base, site


class Command(site.Command):
    help = "Add sentences to a project. All files are imported or none, and nothing twice."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "files",
            nargs="+",
            metavar="FILE",
            help="plain text with one sentence a line, or the prefix of a corpus, "
            "whose translations become references",
        )
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument(
            "--langs",
            type=base.language_pair,
            metavar="fi-en",
            help="create the project if it is missing",
        )
        parser.add_argument(
            "--held-out",
            action="store_true",
            help="use the pairs only to check new models; volunteers never get them",
        )
        parser.add_argument(
            "--documents",
            type=Path,
            metavar="FILE",
            help="line-aligned file that names the document of each sentence",
        )

    def handle(self, *args: Any, files: list[str], documents: Path | None, **options: Any) -> None:
        if documents and len(files) > 1:
            raise InputError("--documents goes with one FILE; import them one by one")
        slug, langs, held_out = options["project"], options["langs"], options["held_out"]
        project = curation.prepare_project(slug, langs) if langs else curation.find_project(slug)
        entries = [
            entry
            for file in files
            for entry in read_entries(file, project.langs, documents, translated=held_out)
        ]
        with transaction.atomic():
            if project.pk is None:
                curation.save_project(project)
            report = import_entries(project, entries, held_out=held_out)
        self.stdout.write(str(report))
