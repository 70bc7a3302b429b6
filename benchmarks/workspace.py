"""The models that benchmarks share, each made on first use, with how long that took."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from benchmarks import peers
from benchmarks.timing import MTREVIEW, lines_of, run, write_lines
from translation.engine.metrics.scores import Scores, score


class Workspace:
    def __init__(self, data: Path, folder: Path) -> None:
        self.data, self.folder = data, folder
        os.environ["MTREVIEW_TABLE_CACHE"] = str(folder / "tables")
        if not (folder / "warm").exists():
            self._compile_kernels()

    def _compile_kernels(self) -> None:
        """Compiling happens once for each installation, so no timing includes it."""
        self.folder.mkdir(parents=True, exist_ok=True)
        corpus, warm = self.data / "fi-en/dev", self.folder / "warm"
        options = "--units", "morphs", "--prune", "--out", warm / "base"
        run([*MTREVIEW, "train", "--langs", "fi-en", "--corpus", corpus, *options])
        run(
            [
                *MTREVIEW,
                "adapt",
                "--model",
                warm / "base",
                "--corpus",
                corpus,
                "--out",
                warm / "new",
            ]
        )

    def made(self, name: str, make: Callable[[Path], float]) -> Path:
        record = self.folder / f"{name}.seconds"
        if not record.exists():
            record.write_text(str(make(self.folder / name)))
        return self.folder / name

    @staticmethod
    def seconds(made: Path) -> float:
        return float(made.with_name(f"{made.name}.seconds").read_text())

    def model(self, preset: str, *options: str, langs: str = "fi-en") -> Path:
        corpus = "--langs", langs, "--corpus", self.data / langs / "base"
        command = [*MTREVIEW, "train", *corpus, "--preset", preset, *options]
        return self.made(
            "".join([langs, "-", preset, *options]),
            lambda out: run([*command, "--out", out]).seconds,
        )

    def peer_model(self, langs: str) -> Path | None:
        if not (peers.MOSES and peers.FAST_ALIGN):
            return None
        source, target = langs.split("-")
        corpus = self.data / langs / "base"
        return self.made(f"{langs}-peer", lambda out: peers.train(corpus, (source, target), out))

    def text_model(self, langs: str) -> Path:
        """A folder with pruned.ini: Moses's own model if it can be trained, or else ours."""
        folder = self.peer_model(langs) or self.made(
            f"{langs}-export",
            lambda out: (
                run(
                    [
                        *MTREVIEW,
                        "export_model",
                        "--model",
                        self.model("moses", langs=langs),
                        "--out",
                        out,
                    ]
                ).seconds
            ),
        )
        if not (folder / "pruned.ini").exists():
            peers.prepare_decoding(folder)
        return folder

    def quality(self, model: Path, corpus: Path, langs: str = "fi-en") -> Scores:
        source, target = langs.split("-")
        output = run([*MTREVIEW, "translate", "--model", model], Path(f"{corpus}.{source}")).output
        return scored(output.split("\n")[:-1], Path(f"{corpus}.{target}"))

    def write(self, name: str, lines: Sequence[str]) -> Path:
        return write_lines(self.folder / name, lines)


def scored(outputs: Sequence[str], references: Path) -> Scores:
    return score(outputs, [[line] for line in lines_of(references)])
