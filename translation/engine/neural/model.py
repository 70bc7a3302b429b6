"""Opens a neural model folder: its baseline, and what it has learned from corrections."""

from pathlib import Path
from typing import NamedTuple

from translation.engine.memory.hybrid import Hybrid
from translation.engine.neural.baseline import open_baseline
from translation.engine.neural.domain import Domain
from translation.engine.neural.neighbours.datastore import Datastore
from translation.engine.neural.neighbours.key_space import KeySpace
from translation.engine.neural.neighbours.voting import AFTER_FINE_TUNING, Neighbours, Voting
from translation.engine.neural.network import weights
from translation.engine.neural.network.transformer import Transformer
from translation.engine.neural.requirements import has_gpu
from translation.engine.neural.spelling import Speller
from translation.engine.storage.json_files import read_json
from translation.engine.storage.manifest import BASELINE, read_manifest

ADAPTER, SPELLINGS = "adapter", "spellings.json"
LEARNED = "learned"  # beside an adapter, the digests of the corrections that it was trained on
# A fine-tuned model keeps the baseline's datastore too: for other text, and if its adapter must go.
PLAIN_STORE, ADAPTED_STORE = "datastore", "adapted-datastore"


class Predictor(NamedTuple):
    network: Transformer
    neighbours: Neighbours | None


class Model:
    def __init__(self, folder: Path) -> None:
        self.langs, self.baseline = read_manifest(folder).langs, open_baseline(folder)
        self.hybrid = Hybrid(folder)
        memory = self.hybrid.memory
        postings = memory.index.postings if memory and len(memory.index) else None
        spellings = read_json(folder / SPELLINGS, list) if memory else []
        self.speller = Speller(self.baseline.target, spellings)
        network = self.baseline.network_on_gpu if has_gpu() else self.baseline.network

        def neighbours(store: str, voting: Voting) -> Neighbours | None:
            space = KeySpace.load(folder / BASELINE)
            return (
                Neighbours(Datastore(folder / store), postings, space, voting) if postings else None
            )

        self.plain = self.tuned = Predictor(network({}), neighbours(PLAIN_STORE, Voting()))
        self._domain = None
        if (folder / ADAPTER).exists():
            adapted = network(weights.load(folder / ADAPTER))
            self.tuned = Predictor(adapted, neighbours(ADAPTED_STORE, AFTER_FINE_TUNING))
            self._domain = Domain.load(folder / ADAPTER, postings) if postings else None

    def predictor(self, text: str) -> Predictor:
        """Use the adapter, unless the text is plainly unlike what it learned from."""
        return self.plain if self._domain and self._domain.excludes(text) else self.tuned
