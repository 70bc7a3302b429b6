"""Decoding speed beside moses2 on the same model, start-up time, and latency of the service."""

import socket
import statistics
import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import peers, timing
from benchmarks.timing import MTREVIEW, Command, lines_of, table
from benchmarks.workspace import Workspace
from translation.engine.settings import PRESETS
from translation.engine.text.sides import Side
from translation.moses.client import DecoderUnavailable, call

REPEATS = 7
_OURS: Command = [*MTREVIEW, "moses", "-f", "pruned.ini"]
_CUBE_PRUNING = "-search-algorithm", "1", "-cube-pruning-pop-limit", "400"


def _tokenised(path: Path) -> list[list[str]]:
    return list(map(Side(path.suffix[1:], PRESETS["moses"]).tokens, lines_of(path)))


def _recut(sentences: Sequence[list[str]], length: int) -> list[list[str]]:
    """The same running text, in lines of one length."""
    words = [word for sentence in sentences for word in sentence]
    return [words[start : start + length] for start in range(0, len(words) - length, length)]


def run(workspace: Workspace) -> None:
    test = _tokenised(workspace.data / "fi-en/test.fi")
    news = _tokenised(workspace.data / "fi-en/more-news.fi")
    inputs = {
        "fi-en/test": ("fi-en", test),
        "10-token lines": ("fi-en", _recut(news[:1200], 10)),
        "60-token lines": ("fi-en", _recut(news[:1200], 60)),
        "de-en/support": ("de-en", _tokenised(workspace.data / "de-en/support.de")),
    }
    rows = []
    for name, (langs, sentences) in inputs.items():
        folder, words = workspace.text_model(langs), sum(map(len, sentences))
        text = workspace.write("input", list(map(" ".join, sentences)))
        commands = [_OURS, [*_OURS, "-threads", "2"]]
        if peers.MOSES:
            commands.append(
                [peers.MOSES / "moses2", "-f", "moses2.ini", "-threads", "1", *_CUBE_PRUNING]
            )
        (one, score), (two, _), *peer = _measure(commands, folder, text)
        theirs = (
            [f"{words / peer[0][0]:,.0f}", f"{peer[0][0] / one:.1f}", f"{score - peer[0][1]:+.3f}"]
            if peer
            else [""] * 3
        )
        rows.append((name, f"{words / one:,.0f}", *theirs, f"{one / two:.2f}"))
    header = (
        "Input",
        "Our words/s",
        "moses2's",
        "Ratio",
        "Mean score, ours minus theirs",
        "2 threads over 1",
    )
    table("Decoding", header, rows)


def _measure(commands: Sequence[Command], folder: Path, text: Path) -> list[tuple[float, float]]:
    """Each command's least time with its least start-up time taken off, and its mean model score.
    The commands take turns, so that a slow spell of the machine falls on all alike."""
    rounds = [
        [
            [timing.run([*command, "-output-hypo-score"], own, folder) for own in (None, text)]
            for command in commands
        ]
        for _ in range(REPEATS)
    ]
    results = []
    for runs in zip(*rounds, strict=True):
        empty, full = (min(run.seconds for run in own) for own in zip(*runs, strict=True))
        scores = [float(line.split()[0]) for line in runs[0][1].output.splitlines()]
        results.append((full - empty, statistics.mean(scores)))
    return results


def run_service(workspace: Workspace) -> None:
    folder = workspace.text_model("fi-en")
    lines = list(map(" ".join, _recut(_tokenised(workspace.data / "fi-en/test.fi"), 12)))
    first = workspace.write("first", lines[:1])
    raw = workspace.write("raw", lines_of(workspace.data / "fi-en/test.fi")[:1])
    starts = {
        "`moses`: start to first translation": (_OURS, first),
        "`translate`, default model: the same": (
            [*MTREVIEW, "translate", "--model", workspace.model("auto")],
            raw,
        ),
    }
    rows = []
    for name, (command, text) in starts.items():
        seconds = statistics.median(
            timing.run(command, text, folder).seconds for _ in range(REPEATS)
        )
        rows.append((name, f"{seconds:.2f} s"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]

    def ask(line: str) -> float:
        started = time.perf_counter()
        call(f"http://127.0.0.1:{port}/RPC2", "translate", {"text": line})
        return time.perf_counter() - started

    started = time.perf_counter()
    with subprocess.Popen(
        [*_OURS, "--server", "--server-port", str(port), "-v", "0"], cwd=folder
    ) as server:
        try:
            while server.poll() is None:
                try:
                    ask(lines[0])
                    break
                except DecoderUnavailable:
                    time.sleep(0.01)
            rows.append(("`moses --server`: the same", f"{time.perf_counter() - started:.2f} s"))
            cuts = statistics.quantiles(map(ask, lines), n=100)
            rows.append(
                (
                    "A 12-token request: median, 99%",
                    f"{1000 * cuts[49]:.1f} ms, {1000 * cuts[98]:.1f} ms",
                )
            )
            started = time.perf_counter()
            with ThreadPoolExecutor(8) as clients:
                answered = len(list(clients.map(ask, lines)))
            rows.append(
                (
                    "Requests a second, 8 clients",
                    f"{answered / (time.perf_counter() - started):,.0f}",
                )
            )
        finally:
            server.terminate()
    table("Start-up and service", ("Measure", "Result"), rows)
