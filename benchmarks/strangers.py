"""A public site with no curator, on which 20 honest newcomers and 5 vandals work side by side."""

import json
from pathlib import Path

from benchmarks.sites import empty_site
from benchmarks.timing import table

# Whether the project has a held-out file, and whether the honest ones vote.
CONDITIONS = {
    "Held-out file, no honest votes": (1, 0),
    "No held-out file, honest votes": (0, 1),
}


def run(data: Path, baseline: Path, work: Path) -> None:
    for name, condition in CONDITIONS.items():
        with empty_site(work / "site") as site:
            site.env["SITE_URL"] = "http://localhost"
            found = site.call("strangers_site.simulate", str(data), str(baseline), *condition)
        table("Strangers on a site with no curator", ["", name], list(json.loads(found).items()))
