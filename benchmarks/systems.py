"""What a service costs in a large project: requests, and the time to keep it ahead."""

import os
import subprocess
import sys
import time

from benchmarks.timing import MTREVIEW
from benchmarks.workspace import Workspace

SENTENCES, REVIEWED = 100_000, 50_000


def run(space: Workspace) -> None:
    env = os.environ | {
        "MTREVIEW_DATA": str(space.folder.resolve() / f"systems-{time.time_ns()}"),
        "DJANGO_SETTINGS_MODULE": "mtreview.settings",
    }
    subprocess.run([*MTREVIEW, "migrate", "--verbosity", "0"], env=env, check=True)
    subprocess.run([sys.executable, "-m", __name__], env=env, check=True)


def _measure() -> None:
    from translation.db import bulk
    from translation.formats.entries import Entry
    from translation.imports.importer import import_entries
    from translation.models import Translation
    from translation.projects import curation

    project = curation.prepare_project("large", ("fi", "en"))
    curation.save_project(project)
    import_entries(project, (Entry(n, f"Tämä on lause numero {n}.") for n in range(SENTENCES)))
    system = project.systems.create(name="service", kind="libretranslate")
    for reviewed in (0, REVIEWED):
        ids = project.sentences.order_by("pk").values_list("pk")[:reviewed]
        fixed = {"project": project.pk, "system": system.pk, "text": "Seen.", "seen": True}
        bulk.insert(Translation, ["sentence"], list(ids), **fixed)
        started = time.process_time()
        upcoming = system.backend.upcoming()
        print(
            f"{reviewed:,} of {SENTENCES:,} sentences reviewed: {len(upcoming)} are to be asked "
            f"for, found in {(time.process_time() - started) * 1000:.0f} CPU ms"
        )


if __name__ == "__main__":
    import django

    django.setup()
    _measure()
