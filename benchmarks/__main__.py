import argparse
import os
import platform
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks import (
    adaptation,
    backup,
    commands,
    corpora,
    corpus,
    corpus_order,
    decoding,
    domains,
    factors,
    hybrid,
    interfaces,
    learning,
    load,
    neural,
    post_editing,
    rounds,
    scale,
    strangers,
    systems,
    training,
)
from benchmarks.workspace import Workspace
from translation.engine.parallel import cores

SECTIONS: dict[str, Callable[[Workspace], None]] = {
    "training": training.run,
    "decoding": decoding.run,
    "service": decoding.run_service,
    "adaptation": adaptation.run,
    "recipes": adaptation.run_recipes,
    "experiment": adaptation.run_experiment,
    "factors": factors.run,
    "neural": neural.run_quality,
    "neural-curve": neural.run_curve,
    "neural-recall": neural.run_recall,
    "neural-speed": neural.run_speed,
    "neural-training": neural.run_training,
    "neural-site": neural.run_site,
    "corpora": corpora.run,
    "post-editing": post_editing.run,
    "domains": domains.run,
    "systems": systems.run,
    "commands": commands.run,
    "hybrid": hybrid.run,
    "look-up": hybrid.run_look_up,
    "learning": lambda space: learning.run(space.data, space.model("auto"), space.folder),
    "strangers": lambda space: strangers.run(space.data, space.model("auto"), space.folder),
    "rounds": lambda space: rounds.run(space.folder),
    "corpus": lambda space: corpus.run(space.data, space.folder),
    "order": lambda space: corpus_order.run(space.data, space.model("auto")),
    "backup": lambda space: backup.run(space.data, space.model("auto"), space.folder),
    "load": load.run,
    "interfaces": interfaces.run,
    "scale": scale.run,
}
DEFAULT = ["training", "decoding", "service", "adaptation"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(SECTIONS)}")
    parser.add_argument("--work", type=Path, help="keep models here, and use those it has")
    options = parser.parse_args()
    if unknown := set(options.sections) - SECTIONS.keys():
        parser.error(f"no section {', '.join(unknown)}")
    data = Path(os.environ.get("MTREVIEW_SHARED") or "../shared").resolve() / "data"
    if not data.is_dir():
        print(f"Skipped: there is no benchmark data in {data}. Set MTREVIEW_SHARED.")
        return
    print(f"{cores()} cores, {platform.machine()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace(data, (options.work or Path(scratch)).resolve())
        for name in options.sections or DEFAULT:
            SECTIONS[name](workspace)


main()
