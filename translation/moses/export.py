"""Exports a model folder as the text files that real Moses and moses2 load."""

import heapq
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from translation.engine.corpus import Text, Vocabulary
from translation.engine.decoder.decoder import Search
from translation.engine.decoder.features import Feature, Kind
from translation.engine.kernels.arrays import Floats, Ints, Records, offsets, ranges
from translation.engine.lm.automaton import LanguageModel
from translation.engine.model import Stages, open_model
from translation.engine.phrases.table import PhraseTable
from translation.engine.storage import folders
from translation.moses.arpa import write_arpa
from translation.moses.text_files import create

_BATCH = 50_000  # pairs
_FACTORS = "input-factor=0 output-factor=0"
_REORDERING_FILE = "reordering-table.gz"


def export_model(folder: Path, out: Path, progress: Callable[[str], None]) -> None:
    model = open_model(folder)
    progress("Writing the tables and language models")
    export(model, out)
    progress(f"Start Moses in {out} with: moses -f moses.ini")


def export(stages: Stages, out: Path) -> None:
    """Write the files to `out`. Paths in moses.ini are relative, so Moses must start there."""
    with folders.new_folder(out) as folder:
        for features, place in zip(stages, (folder, folder / "post-editing"), strict=False):
            place.mkdir(exist_ok=True)
            _export_stage(features, place)


def _export_stage(features: list[Feature], folder: Path) -> None:
    tables = [feature.part for feature in features if isinstance(feature.part, PhraseTable)]
    files, classes = _file_names(features), _class_model(features)
    (folder / "moses.ini").write_text(_ini(features, files), encoding="utf-8")
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(_write_reordering, tables, folder / _REORDERING_FILE)]
        for feature in features:
            if isinstance(feature.part, PhraseTable):
                path = folder / files[feature.name]
                jobs.append(pool.submit(_write_table, feature.part, classes, path))
            elif isinstance(feature.part, LanguageModel):
                path = folder / files[feature.name]
                jobs.append(pool.submit(write_arpa, feature.part.ngrams, path))
        for job in jobs:
            job.result()


def _class_model(features: list[Feature]) -> LanguageModel | None:
    """Find the model of word classes, if any. It makes each word's class a second factor."""
    models = (feature.part for feature in features if isinstance(feature.part, LanguageModel))
    return next((model for model in models if model.over_classes), None)


def _file_names(features: list[Feature]) -> dict[str, str]:
    names = {}
    for kind, name in ((Kind.TABLE, "phrase-table.gz"), (Kind.LANGUAGE_MODEL, "lm.arpa.gz")):
        for i, feature in enumerate(f for f in features if f.kind == kind):
            names[feature.name] = name if i == 0 else f"in-domain-{i}.{name}"
    return names


def _ini(features: list[Feature], files: dict[str, str]) -> str:
    tables = sum(feature.kind == Kind.TABLE for feature in features)
    factored = _class_model(features) is not None
    sections = {
        "input-factors": ["0"],
        "mapping": [f"{table} T {table}" for table in range(tables)],
        "distortion-limit": [str(Search().distortion_limit)],
        "feature": [
            _feature_line(f, files.get(f.name, _REORDERING_FILE), factored) for f in features
        ],
        "weight": [f"{f.name}= {' '.join(map(repr, f.weights))}" for f in features],
    }
    return "\n".join("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())


def _feature_line(feature: Feature, path: str, factored: bool) -> str:
    line = f"{feature.kind} name={feature.name}"
    if isinstance(feature.part, LanguageModel):
        factor, order = int(feature.part.over_classes), feature.part.ngrams.order
        return f"{line} factor={factor} order={order} path={path}"
    if feature.kind == Kind.TABLE:
        line += f" table-limit={feature.limit}"
    elif feature.kind == Kind.REORDERING:
        line += " type=wbe-msd-bidirectional-fe-allff"
    else:
        return line
    factors = _FACTORS + ",1" * (factored and feature.kind == Kind.TABLE)
    return f"{line} num-features={len(feature.weights)} {factors} path={path}"


def _write_table(table: PhraseTable, classes: LanguageModel | None, path: Path) -> None:
    target = table.bitext.target
    if classes:
        words, names = target.vocabulary.spellings, classes.ngrams.vocabulary.spellings
        own = zip(words, classes.word_ids(target.vocabulary).tolist(), strict=True)
        target = replace(target, vocabulary=Vocabulary.of([f"{w}|{names[i]}" for w, i in own]))
    with create(path) as file:
        for rows, heads in _batches(table, target):
            columns = heads, _numbers(table.scores[rows]), _inner_links(table, table.pairs[rows])
            lines = (
                f"{head}{scores} ||| {links}\n"
                for head, scores, links in zip(*columns, strict=True)
            )
            file.write("".join(sorted(lines)))


def _write_reordering(tables: list[PhraseTable], path: Path) -> None:
    """Merge the tables' reordering scores into Moses's one file. A shared pair has one set."""

    def lines(table: PhraseTable) -> Iterator[tuple[str, str]]:
        for rows, heads in _batches(table, table.bitext.target):
            yield from sorted(zip(heads, _numbers(table.reordering[rows]), strict=True))

    merged = groupby(heapq.merge(*map(lines, tables)), key=lambda line: line[0])
    with create(path) as file:
        file.writelines(f"{head}{next(group)[1]}\n" for head, group in merged)


def _batches(table: PhraseTable, target: Text) -> Iterator[tuple[Ints, list[str]]]:
    """Rows, and the start of each one's line. Moses's binarisers want lines in byte order, and
    batches that are cut between first words can each be sorted alone."""
    source = table.bitext.source
    spellings = source.vocabulary.spellings
    ranks = np.argsort(sorted(range(len(spellings)), key=lambda word: spellings[word] + " "))
    first_words = ranks.astype(np.int32)[source.words[table.pairs["source"]]]
    order = np.argsort(first_words, kind="stable")
    cuts = np.unique(np.searchsorted(first_words[order], first_words[order[::_BATCH]]))
    for rows in np.split(order, cuts[1:]):
        pairs = table.pairs[rows]
        sides = _spell(source, pairs, "source"), _spell(target, pairs, "target")
        yield rows, [f"{f}||| {e}||| " for f, e in zip(*sides, strict=True)]


def _spell(text: Text, pairs: Records, side: str) -> list[str]:
    """One side of each pair, with a space after every word."""
    words = text.words[ranges(pairs[side], pairs[f"{side}_length"])]
    starts = text.vocabulary.starts[words]
    sizes = text.vocabulary.starts[words + 1] - starts
    ends = offsets(sizes)[offsets(pairs[f"{side}_length"])[1:-1]]
    letters = np.insert(text.vocabulary.letters[ranges(starts, sizes)], ends, ord("\n"))
    return letters.tobytes().decode().split("\n")


def _numbers(logarithms: Floats) -> list[str]:
    """Each row as probabilities. Values repeat a great deal, so each is formatted once."""
    values, ids = np.unique(logarithms, return_inverse=True)
    texts = np.array([f"{value:.6g}" for value in np.exp(values, dtype=float).tolist()], object)
    return list(map(" ".join, texts[ids.reshape(logarithms.shape)].tolist()))


def _inner_links(table: PhraseTable, pairs: Records) -> list[str]:
    origins = np.column_stack((pairs["source"], pairs["target"]))
    links = table.bitext.links[ranges(pairs["links"], pairs["link_count"])]
    places = (links - np.repeat(origins, pairs["link_count"], axis=0)).astype(np.uint8).tobytes()
    bounds = (2 * offsets(pairs["link_count"])).tolist()
    return [_links_text(places[start:end]) for start, end in pairwise(bounds)]


@lru_cache(maxsize=1 << 16)
def _links_text(places: bytes) -> str:
    return " ".join(f"{i}-{j}" for i, j in zip(places[::2], places[1::2], strict=True))
