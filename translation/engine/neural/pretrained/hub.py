"""Finds a pretrained model's files, in a folder or on the Hugging Face Hub."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, NamedTuple

import huggingface_hub
from huggingface_hub import errors
from tqdm import tqdm

from translation.errors import InputError

_SMALL_FILES = "*.json", "*.spm", "*.model", "README.md"
# transformers reads a .bin file with torch's loader for plain weights, which runs no code.
_WEIGHTS = "model*.safetensors", "pytorch_model*.bin"
_REPORT_SECONDS, _REPORTED_BYTES = 5, 10**7


class Card(NamedTuple):
    """Holds what a model's authors say of it."""

    licence: str = ""
    languages: Sequence[str] = ()


class Download:
    """Fetches one revision of a model, its weights only when they are asked for."""

    def __init__(self, name: str, progress: Callable[[str], None]) -> None:
        self.name, self.revision, self._progress = name, "", progress
        self.folder, self._files = Path(name), list[str]()
        if self.folder.is_dir():
            self.name = self.folder.resolve().name
            return
        info = self._asking(huggingface_hub.model_info, name)
        self.revision = info.sha
        self._files = [each.rfilename for each in info.siblings if "/" not in each.rfilename]
        if "config.json" not in self._files:
            raise InputError(f"{name} is not a model for transformers: it has no config.json.")
        for pattern in _SMALL_FILES:
            self._fetch(pattern)

    def fetch_weights(self) -> None:
        any(map(self._fetch, _WEIGHTS))

    def card(self) -> Card:
        if not (file := self.folder / "README.md").is_file():
            return Card()
        said = huggingface_hub.metadata_load(file) or {}
        licences, languages = (_listed(said.get(key)) for key in ("license", "language"))
        return Card(", ".join(licences), languages)

    def _fetch(self, pattern: str) -> bool:
        files = [file for file in self._files if fnmatch(file, pattern)]
        for file in files:
            options = {"revision": self.revision, "tqdm_class": _reporter(file, self._progress)}
            path = self._asking(huggingface_hub.hf_hub_download, self.name, file, **options)
            self.folder = Path(path).parent
        return bool(files)

    def _asking(self, request: Callable[..., Any], *arguments: str, **options: Any) -> Any:
        try:
            return request(*arguments, **options)
        except (errors.HFValidationError, errors.RepositoryNotFoundError) as error:
            raise InputError(
                f"{self.name} is neither a folder nor a public model on the Hugging Face Hub."
            ) from error
        except Exception as error:  # those of the network share no base with the library's own
            cause = str(error).strip().partition("\n")[0] or type(error).__name__
            raise InputError(
                f"{self.name} could not be downloaded: {cause} Where the Hub is out of reach, "
                "copy the model's folder here and name that."
            ) from error


def _listed(value: Any) -> list[str]:
    # YAML reads Norwegian's code as False.
    values = value if isinstance(value, list) else [] if value is None else [value]
    return ["no" if each is False else str(each) for each in values]


def _reporter(file: str, progress: Callable[[str], None]) -> type:
    """Make a progress bar that reports in sentences, which suit a job's log as well."""

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, total: int | None = None, initial: int = 0, **_: Any) -> None:
            small = (total or 0) < _REPORTED_BYTES
            shown: dict[str, Any] = {
                "mininterval": _REPORT_SECONDS,
                "bar_format": "",
                "leave": False,
            }
            super().__init__(total=total, initial=initial, disable=small, **shown)

        def display(self, msg: str | None = None, pos: int | None = None) -> None:
            if msg is None:
                progress(f"Downloading {file}: {self.n / 1e6:,.0f} of {self.total / 1e6:,.0f} MB")

    return Reporter
