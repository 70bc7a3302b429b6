"""What adaptation gains on held-out text, and what it costs."""

import shutil
from pathlib import Path

from benchmarks import timing
from benchmarks.timing import MTREVIEW, Command, lines_of, table
from benchmarks.workspace import Workspace
from translation.engine.recipe_names import THESIS_RECIPES


def _corpora(workspace: Workspace, *names: str) -> Command:
    return [part for name in names for part in ("--corpus", workspace.data / "fi-en" / name)]


def _adapted(
    workspace: Workspace, model: Path, options: Command, test: Path, langs: str = "fi-en"
) -> list[str]:
    """BLEU, chrF and seconds."""
    out = workspace.folder / "adapted"
    shutil.rmtree(out, ignore_errors=True)
    seconds = timing.run([*MTREVIEW, "adapt", "--model", model, *options, "--out", out]).seconds
    return [*_scores(workspace, out, test, langs), f"{seconds:.1f}"]


def _scores(workspace: Workspace, model: Path, test: Path, langs: str = "fi-en") -> list[str]:
    return [f"{value:.2f}" for value in workspace.quality(model, test, langs)[:2]]


def run(workspace: Workspace) -> None:
    model, test = workspace.model("auto"), workspace.data / "fi-en/test"
    pairs = _corpora(workspace, "corrections", "dev")
    rows = [
        ("fi-en news", *_scores(workspace, model, test), *_adapted(workspace, model, pairs, test))
    ]
    model = workspace.model("auto", langs="de-en")
    for domain in ("support", "software"):
        for lang in ("de", "en"):
            lines = lines_of(workspace.data / f"de-en/{domain}.{lang}")
            cut = len(lines) * 4 // 5
            workspace.write(f"train.{lang}", lines[:cut])
            workspace.write(f"test.{lang}", lines[cut:])
        test, pairs = workspace.folder / "test", ["--corpus", workspace.folder / "train"]
        before = _scores(workspace, model, test, "de-en")
        rows.append((f"de-en {domain}", *before, *_adapted(workspace, model, pairs, test, "de-en")))
    table("Adaptation", ("Task", "BLEU before", "chrF before", "BLEU", "chrF", "Seconds"), rows)


def run_recipes(workspace: Workspace) -> None:
    test, header = workspace.data / "fi-en/test", ("BLEU", "chrF")
    model, pairs = workspace.model("moses"), _corpora(workspace, "corrections")
    rows = [
        (name, *_adapted(workspace, model, [*pairs, "--recipe", name], test))
        for name in (*THESIS_RECIPES, "atlas")
    ]
    table("The thesis's settings", ("Recipe", *header), [row[:-1] for row in rows])

    pairs, news = _corpora(workspace, "corrections", "dev"), workspace.data / "fi-en/more-news"
    variants: list[tuple[list[str], Command]] = [
        ([], ["--recipe", "cautious"]),
        ([], ["--target-text", news.with_suffix(".en")]),
        ([], ["--recipe", "self-training", "--source-text", news.with_suffix(".fi")]),
        *(([], ["--recipe", name, "--tune"]) for name in ("B2", "C2", "I4", "P2", "atlas")),
        *(
            (options, [])
            for options in (
                ["--units", "words"],
                ["--units", "morphs-both"],
                ["--categories"],
                ["--prune"],
            )
        ),
    ]
    rows = []
    for training, adapting in variants:
        name = " ".join(
            [
                "train" if training else "adapt",
                *(o for o in (*training, *adapting) if isinstance(o, str)),
            ]
        )
        rows.append(
            (
                f"`{name}`",
                *_adapted(workspace, workspace.model("auto", *training), [*pairs, *adapting], test),
            )
        )
    table("One change from our defaults", ("Change", *header), [row[:-1] for row in rows])


def run_experiment(workspace: Workspace) -> None:
    out = workspace.folder / "report"
    shutil.rmtree(out, ignore_errors=True)
    pairs = _corpora(workspace, "corrections", "dev")
    done = timing.run(
        [*MTREVIEW, "experiment", "--model", workspace.model("auto"), *pairs, "--out", out]
    )
    rows = [(f"{done.seconds:.0f}", f"{done.peak_bytes / 1e9:.1f}")]
    table("14 recipes in 10 folds", ("Seconds", "Peak GB"), rows)
