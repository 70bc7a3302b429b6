from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from translation.management import site
from translation.projects import baselines, curation


class Command(site.Command):
    help = "Give a project a new baseline: a trained or imported model, or its language pair's."

    def add_arguments(self, parser: ArgumentParser) -> None:
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("--model", type=Path, metavar="DIR", help="it is copied into the site")
        source.add_argument(
            "--shared",
            action="store_true",
            help="the baseline that other projects of the language pair already have",
        )
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument(
            "--system",
            metavar="NAME",
            help="the system to install it in; a new name adds a system, "
            "which volunteers rate blind against the others",
        )

    def handle(self, *args: Any, model: Path | None, project: str, **options: Any) -> None:
        found, name = curation.find_project(project), options["system"]
        version = baselines.install(found, model, name) if model else baselines.share(found, name)
        what = model or "the shared baseline"
        self.stdout.write(f"Installed {what} as version {version.number} of {version.system}.")
