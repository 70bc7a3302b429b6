from argparse import ArgumentParser
from typing import Any

from translation.errors import InputError
from translation.imports.importer import Role, import_files
from translation.management import base, files, site
from translation.projects import curation


class Command(site.Command):
    help = "Add sentences to a project. All files are imported or none, and nothing twice."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", metavar="FILE", help=files.HELP)
        add("--project", required=True, metavar="SLUG")
        add("--langs", type=base.language_pair, metavar="fi-en", help="create a missing project")
        files.add_arguments(parser)
        role = parser.add_mutually_exclusive_group().add_argument
        for option, const in ("--held-out", Role.HELD_OUT), ("--corrections", Role.CORRECTIONS):
            role(option, action="store_const", dest="role", const=const, help=const.label)
        role("--system", default="", metavar="NAME", help=Role.OUTPUT.label)

    def handle(self, *args: Any, **options: Any) -> None:
        if len(options["files"]) > 1 and (options["documents"] or options["translations"]):
            raise InputError("--documents and --translations go with one FILE; import one by one")
        slug, langs, system = options["project"], options["langs"], options["system"]
        project = curation.prepare_project(slug, langs) if langs else curation.find_project(slug)
        readings = [files.reading(file, project.langs, options) for file in options["files"]]
        role = options["role"] or (Role.OUTPUT if system else Role.REFERENCES)
        with curation.kept_unless_failing(project):
            report = import_files(
                project, readings, role=role, system=system, progress=self.progress
            )
        self.stdout.write(str(report))
