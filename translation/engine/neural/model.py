"""Opens a neural model folder: its baseline, and what it has learned from corrections."""

from pathlib import Path

from translation.engine.memory.hybrid import Hybrid
from translation.engine.neural.baseline import open_baseline
from translation.engine.neural.neighbours.datastore import Datastore
from translation.engine.neural.neighbours.key_space import KeySpace
from translation.engine.neural.neighbours.voting import AFTER_FINE_TUNING, Neighbours, Voting
from translation.engine.neural.network import weights
from translation.engine.neural.requirements import has_gpu
from translation.engine.neural.spelling import Speller
from translation.engine.storage.json_files import read_json
from translation.engine.storage.manifest import BASELINE, read_manifest

ADAPTER, SPELLINGS = "adapter", "spellings.json"
LEARNED = "learned"  # beside an adapter, the digests of the corrections that it was trained on
# A fine-tuned model keeps the baseline's datastore too, which serves if its adapter has to go.
PLAIN_STORE, ADAPTED_STORE = "datastore", "adapted-datastore"


class Model:
    def __init__(self, folder: Path) -> None:
        self.langs, self.baseline = read_manifest(folder).langs, open_baseline(folder)
        self.hybrid = Hybrid(folder)
        adapter = weights.load(folder / ADAPTER) if (folder / ADAPTER).exists() else {}
        self.network = (self.baseline.network_on_gpu if has_gpu() else self.baseline.network)(
            adapter
        )
        self.neighbours, memory = None, self.hybrid.memory
        if memory and len(memory.index):
            store = Datastore(folder / (ADAPTED_STORE if adapter else PLAIN_STORE))
            space, voting = (
                KeySpace.load(folder / BASELINE),
                AFTER_FINE_TUNING if adapter else Voting(),
            )
            self.neighbours = Neighbours(store, memory.index.postings, space, voting)
        self.speller = Speller(
            self.baseline.target, read_json(folder / SPELLINGS, list) if memory else []
        )
