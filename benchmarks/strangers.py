"""A public site with no curator, on which 20 honest newcomers and 5 vandals work side by side."""

import json
from pathlib import Path

from benchmarks.sites import empty_site
from benchmarks.timing import table

# Whether the project has a held-out file, and whether the honest ones vote.
CONDITIONS = {
    "Held-out file, no honest votes": (1, 0),
    "Held-out file, honest votes": (1, 1),
    "No held-out file, honest votes": (0, 1),
}


def run(data: Path, baseline: Path, work: Path) -> None:
    columns = []
    for condition in CONDITIONS.values():
        with empty_site(work / "site") as site:
            site.env["SITE_URL"] = "http://localhost"
            found = site.call("strangers_site.simulate", str(data), str(baseline), *condition)
            columns.append(json.loads(found))
    rows = [[name, *(column[name] for column in columns)] for name in columns[0]]
    table("Strangers on a site with no curator", ["", *CONDITIONS], rows)
