"""How often the classifier is right, and what 50 domains cost in the decoder's memory."""

import random
import shutil
import socket
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from benchmarks.timing import MTREVIEW, lines_of, table
from benchmarks.workspace import Workspace
from translation.engine.classifier.grams import Counts
from translation.engine.classifier.profile import PASSAGE, Profile, choose, learn
from translation.engine.examples import Example
from translation.moses.client import DecoderUnavailable, probe
from translation.moses.translator import connect

LANGS = "de", "en"
DOMAINS, PAIRS, USED = 50, 1_000, 100  # each domain's corrections, and the sentences it translates
NONE = -1


def run(space: Workspace) -> None:
    classifier(space)
    memory(space)


def _split(path: Path) -> tuple[list[str], list[str]]:
    """Distinct sentences to learn from, and 5% held out."""
    lines = list(dict.fromkeys(lines_of(path)))
    random.Random(0).shuffle(lines)
    return lines[len(lines) // 20 :], lines[: len(lines) // 20]


def _right(profiles: Sequence[Profile], sentences: Sequence[str], wanted: int) -> str:
    shares = []
    for size in (PASSAGE, 1):
        starts = range(0, len(sentences) - size + 1, size)
        choices = [choose(profiles, sentences[start : start + size]) for start in starts]
        right = sum((nearest if fits else NONE) == wanted for nearest, fits in choices)
        shares.append(f"{right / len(choices):.1%}")
    return " / ".join(shares)


def classifier(space: Workspace) -> None:
    names = "software", "support", "base"
    training, tests = zip(*(_split(space.data / f"de-en/{n}.de") for n in names), strict=True)
    general, nothing = Counts.of(training[2]), Counts.of([])
    rows = []
    for name, chosen, size, against in (
        ("Both domains", [0, 1], None, general),
        ("Only software", [0], None, general),
        ("Only support", [1], None, general),
        ("Both, from 100 sentences each", [0, 1], 100, general),
        ("Both, with no baseline text", [0, 1], None, nothing),
    ):
        profiles = [learn(training[i][:size], against) for i in chosen]
        wanted = [chosen.index(i) if i in chosen else NONE for i in range(len(names))]
        rows.append([name, *map(_right, [profiles] * len(names), tests, wanted)])
    header = [f"{n}, {len(t) // PASSAGE} / {len(t):,}" for n, t in zip(names, tests, strict=True)]
    table("The classifier: right on five sentences / on one", ["Projects", *header], rows)


def memory(space: Workspace) -> None:
    baseline = space.model("auto", langs="de-en")
    sides = (
        [
            line
            for name in ("software", "support")
            for line in lines_of(space.data / f"de-en/{name}.{lang}")
        ]
        for lang in LANGS
    )
    pairs = [Example(*pair) for pair in zip(*sides, strict=True)]
    folder = space.made("domains", lambda out: _adapt(baseline, pairs, out))
    texts = [[pair.source for pair in _drawn(pairs, n)[PAIRS:]] for n in range(DOMAINS)]
    everything = [text for each in texts for text in each]
    shared = sorted(folder.iterdir())
    rows = [
        ["1 domain", _megabytes(folder, shared[:1], texts[:1])],
        ["1 domain, given all 50's sentences", _megabytes(folder, shared[:1], [everything])],
        [f"{DOMAINS} domains on one baseline", _megabytes(folder, shared, texts)],
    ]
    copies = space.folder / "separate"
    try:
        separate = [shutil.copytree(each, copies / each.name) for each in shared]
        used = _megabytes(copies, separate, texts)
        rows.append([f"{DOMAINS} domains, each with its own copy", used])
    finally:
        shutil.rmtree(copies, ignore_errors=True)
    table("The decoder service's memory", ["Loaded and used", "PSS, MB"], rows)


def _drawn(pairs: Sequence[Example], seed: int) -> list[Example]:
    return random.Random(seed).sample(pairs, PAIRS + USED)


def _adapt(baseline: Path, pairs: Sequence[Example], out: Path) -> float:
    from translation.engine.adaptation.adapt import adapt

    started = time.perf_counter()
    for n in range(DOMAINS):
        like = out / "00" if n else None
        adapt(baseline, _drawn(pairs, n)[:PAIRS], out / f"{n:02}", weights_from=like)
    return time.perf_counter() - started


def _megabytes(folder: Path, models: Sequence[Path], texts: Sequence[Sequence[str]]) -> str:
    """Of a service with one worker, after each model has translated its sentences."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}/RPC2"
    options = "-server", "-server-port", str(port), "-threads", "1", "-v", "0", "-models", folder
    with subprocess.Popen([*MTREVIEW, "moses", *options]) as service:
        try:
            while service.poll() is None and not _answers(url):
                time.sleep(0.2)
            for model, sentences in zip(models, texts, strict=True):
                list(map(connect(url, LANGS, model).draft, sentences))
            children = Path(f"/proc/{service.pid}/task/{service.pid}/children").read_text()
            return f"{sum(map(_pss, [service.pid, *map(int, children.split())])) / 1e6:,.0f}"
        finally:
            service.terminate()


def _answers(url: str) -> bool:
    with suppress(DecoderUnavailable):
        return bool(probe(url))
    return False


def _pss(pid: int) -> int:
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
    return 1024 * next(int(line.split()[1]) for line in lines if line.startswith("Pss:"))
