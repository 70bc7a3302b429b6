from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from translation.formats import document_pairs, writing
from translation.management import base, files


class Command(base.Command):
    help = "Align the sentences of a document and its translation, and list the doubtful pairs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("document", type=Path, metavar="DOCUMENT", help="plain text")
        add("translation", type=Path, metavar="TRANSLATION")
        add("--langs", type=base.language_pair, required=True, metavar="fi-en")
        add(
            "--out",
            required=True,
            metavar="PREFIX",
            help="writes PREFIX.fi and PREFIX.en, and the rest to PREFIX.doubtful.tsv",
        )
        add("--overwrite", action="store_true", help="replace files that exist")
        files.add_layout(parser)

    def handle(self, *args: Any, langs: tuple[str, str], out: str, **options: Any) -> None:
        inputs = options["document"], options["translation"]
        outputs = [Path(f"{out}.{ending}") for ending in (*langs, "doubtful.tsv")]
        files.keep_apart(inputs, outputs)
        aligned = document_pairs.align_documents(*inputs, langs, options["layout"])
        sure = aligned.sure
        with writing.all_or_none(overwrite=options["overwrite"]) as write:
            write(outputs[0], writing.encoded(f"{row.source}\n" for row in sure))
            write(outputs[1], writing.encoded(f"{row.target}\n" for row in sure))
            write(outputs[2], aligned.doubts_table(langs))
        self.progress(str(aligned))
        self.progress("The sure pairs are in {} and {}, and the rest in {}".format(*outputs))
