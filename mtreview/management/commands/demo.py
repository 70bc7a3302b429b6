from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from mtreview.launcher import demo, local_site
from mtreview.management.commands import serve
from translation.errors import InputError
from translation.management.base import language_pair
from translation.systems.neural import opus_mt


class Command(serve.Command):
    help = "Set up a project, on the bundled Finnish-English text or on yours, and serve it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        own = parser.add_argument_group("your own text")
        own.add_argument("--langs", type=language_pair, metavar="fi-en")
        own.add_argument(
            "--corpus",
            action="append",
            metavar="PREFIX",
            help="parallel text to train on, or opus:NAME; may be repeated",
        )
        own.add_argument(
            "--model",
            metavar="NAME",
            help="a pretrained neural model, on the Hugging Face Hub or in a folder; "
            "without --corpus it is OPUS-MT's for the languages",
        )
        own.add_argument("--sentences", metavar="FILE", help="what volunteers will review")
        own.add_argument(
            "--held-out",
            metavar="PREFIX",
            help="parallel text like the sentences, to check new models on; "
            "without it, a tenth of the corrections is used",
        )
        own.add_argument("--documents", type=Path, metavar="FILE", help="as in import_sentences")
        own.add_argument("--project", metavar="SLUG", help="default: the language pair")

    def handle(self, *args: Any, **options: Any) -> None:
        super().handle(*args, material=_material(options), **options)

    def prepare(self, running: local_site.Site, **options: Any) -> None:
        demo.set_up(options["material"], running.children, self.progress)

    def admin_login(self) -> str:
        password = demo.admin_password()
        return f"{demo.ADMIN} / {password}" if password else super().admin_login()


def _material(options: dict[str, Any]) -> demo.Material:
    required = ("langs", "sentences")
    optional = ("corpus", "model", "held_out", "documents", "project")
    if not any(options[name] for name in (*required, *optional)):
        return demo.BUNDLED
    if missing := [f"--{name}" for name in required if not options[name]]:
        raise InputError(f"a demo on your own text also needs {' and '.join(missing)}")
    return demo.Material(
        slug=options["project"] or "-".join(options["langs"]),
        langs=options["langs"],
        corpora=options["corpus"] or (),
        model=options["model"] or ("" if options["corpus"] else opus_mt(options["langs"])),
        sentences=options["sentences"],
        held_out=options["held_out"],
        documents=options["documents"],
    )
