from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from feedback import exports
from feedback.exports.bundle import CARD
from feedback.exports.options import DESCRIPTIONS, ExportForm
from feedback.parameters import YesOrNo
from translation.errors import InputError
from translation.formats.writing import all_or_none
from translation.management import site
from translation.projects import curation


def _option(name: str) -> str:
    return f"--{name.replace('_', '-')}"


class Command(site.Command):
    help = (
        "Write a project's corrections in any of ten formats, or its judgements, with a data card."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--project", required=True, metavar="SLUG")
        add("--format", choices=DESCRIPTIONS, default="text")
        add("--out", type=Path, required=True, metavar="PATH", help="a file, or several's prefix")
        add("--overwrite", action="store_true", help="replace existing files")
        for name, field in ExportForm.base_fields.items():
            if name != "format":
                action = "store_true" if isinstance(field, YesOrNo) else "store"
                add(_option(name), action=action, help=str(field.label).lower())

    def handle(self, *args: Any, out: Path, **options: Any) -> None:
        project, form = curation.find_project(options["project"]), ExportForm(options)
        for name, errors in form.errors.items():
            raise InputError(f"{_option(name)}: {errors[0]}")
        export = exports.make(project, form)
        with export, all_or_none(overwrite=options["overwrite"]) as write:
            prefix = str(out).removesuffix(f".{export.ending}")
            paths = []
            for ending, blocks in export.files():
                paths.append(out if export.is_one_file else Path(f"{prefix}.{ending}"))
                write(paths[-1], blocks)
            named = out if export.is_one_file else f"{prefix}.{options['format']}"
            paths.append(Path(f"{named}.{CARD}"))
            write(paths[-1], [export.card()])
        self.stdout.write(f"Wrote {export.report()}\nFiles: {', '.join(map(str, paths))}")
