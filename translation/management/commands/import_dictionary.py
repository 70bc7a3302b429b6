from argparse import ArgumentParser
from typing import Any

from translation.formats.corpus import read_corpus
from translation.management import site
from translation.projects import curation
from translation.systems import dictionary


class Command(site.Command):
    help = "Set the dictionary in which a project's volunteers look words up."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "corpora",
            nargs="+",
            metavar="PREFIX",
            help="a corpus of words and their translations; together they replace any earlier one",
        )
        parser.add_argument("--project", required=True, metavar="SLUG")

    def handle(self, *args: Any, corpora: list[str], **options: Any) -> None:
        project = curation.find_project(options["project"])
        pairs = read_corpus(corpora, project.langs, progress=self.progress)
        stored = dictionary.replace(project, pairs)
        self.stdout.write(
            f"The dictionary has {stored:,} entries. "
            f"Left out {len(pairs) - stored:,} that were blank, repeated or too long."
        )
