"""A pretrained model as it lies in a model folder, opened once for all that are adapted from it."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

from translation.engine.neural.network import weights
from translation.engine.neural.network.cpu import Cpu
from translation.engine.neural.network.transformer import Architecture, Transformer
from translation.engine.neural.network.weights import Weights
from translation.engine.neural.subwords import Subwords
from translation.engine.storage.checksums import verify
from translation.engine.storage.json_files import read_json
from translation.engine.storage.manifest import BASELINE

if TYPE_CHECKING:
    from translation.engine.neural.network.torch_device import Frozen

NETWORK, MODULES = "network.json", "modules.json"
PRETRAINED = "pretrained"  # the model as transformers writes it, for exports
_KEPT = 4
_open: dict[int, "Baseline"] = {}
_lock = threading.Lock()


class Baseline:
    def __init__(self, folder: Path) -> None:
        self.architecture = read_json(folder / NETWORK, lambda own: Architecture(**own))
        self.weights = weights.load(folder)
        self.source, self.target = Subwords.load(folder)
        self._on_gpu: Frozen | None = None

    def network(self, adapter: Weights | None = None) -> Transformer:
        return Transformer(self.architecture, Cpu(self.weights, adapter or {}))

    def network_on_gpu(self, adapter: Weights) -> Transformer:
        from translation.engine.neural.network.torch_device import Frozen, Torch, low_rank

        with _lock:
            frozen = self._on_gpu = self._on_gpu or Frozen(self.weights, "cuda")
        return Transformer(self.architecture, Torch(frozen, low_rank(adapter, "cuda")))


def open_baseline(model: Path) -> Baseline:
    """Open the baseline within a model folder, unless the very same files are open."""
    folder = model / BASELINE
    stamp = verify(folder)
    with _lock:
        baseline = _open.pop(stamp, None) or Baseline(folder)
        _open[stamp] = baseline
        if len(_open) > _KEPT:
            del _open[next(iter(_open))]
        return baseline
