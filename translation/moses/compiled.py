"""Loads the features of a moses.ini, compiling each text file once into a memory-mapped cache."""

import fcntl
import hashlib
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs

from translation.engine.decoder.features import Feature, Kind
from translation.engine.lm.automaton import LanguageModel
from translation.engine.phrases.table import PhraseTable
from translation.engine.storage import folders
from translation.engine.storage.manifest import FORMAT
from translation.moses.arpa import read_arpa
from translation.moses.ini import Configuration, FeatureLine
from translation.moses.tables import read_phrase_table


def load_features(configuration: Configuration, progress: Callable[[str], None]) -> list[Feature]:
    lines = configuration.features
    reordering = next((line.path for line in lines if line.kind == Kind.REORDERING), None)
    return [
        Feature(line.kind, line.name, line.weights, _part(line, reordering, progress), line.limit)
        for line in lines
    ]


def _part(
    line: FeatureLine, reordering: Path | None, progress: Callable[[str], None]
) -> PhraseTable | LanguageModel | None:
    if line.path is None or line.kind == Kind.REORDERING:
        return None
    is_table = line.kind == Kind.TABLE
    files = [line.path, reordering] if is_table and reordering else [line.path]
    default = platformdirs.user_cache_path("mtreview") / "tables"
    home = Path(os.environ.get("MTREVIEW_TABLE_CACHE") or default)
    home /= _digest([line.kind, line.size, *(file.resolve() for file in files)])
    stats = [file.stat() for file in files]
    folder = home / _digest([FORMAT, *((s.st_size, s.st_mtime_ns, s.st_ctime_ns) for s in stats)])
    home.mkdir(parents=True, exist_ok=True)
    with home.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            progress(f"Compiling {line.path} into {home}")
            shutil.rmtree(home)  # with what earlier versions of these files left
            with folders.new_folder(folder) as scratch:
                if is_table:
                    read_phrase_table(line.path, line.size, reordering).save(scratch)
                else:
                    LanguageModel.of(read_arpa(line.path)).save(scratch)
        return PhraseTable.load(folder) if is_table else LanguageModel.load(folder)


def _digest(parts: list[object]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
