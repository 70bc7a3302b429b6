"""The neural engine on T5-small, English to German: what it learns, and what that costs."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from benchmarks.sites import empty_site
from benchmarks.timing import MTREVIEW, lines_of, run, table
from benchmarks.workspace import Workspace
from translation.engine.examples import Example
from translation.engine.memory.tokens import keys
from translation.engine.metrics.scores import score
from translation.engine.neural.adapt import adapt
from translation.engine.neural.translator import NeuralTranslator

NAME = "google-t5/t5-small"
DOMAINS = {"support": 1_202, "software": 3_865}  # the corrections; the other lines are scored
NEWS = 500  # lines
CURVE = 10, 30, 100, 300
ONE_CORE = ["taskset", "--cpu-list", "0"]
Pairs = Sequence[tuple[str, str]]


def pairs_of(space: Workspace, corpus: str) -> list[tuple[str, str]]:
    sides = (lines_of(space.data / f"{corpus}.{lang}") for lang in ("en", "de"))
    return list(zip(*sides, strict=True))


def parts_of(space: Workspace, domain: str) -> tuple[Pairs, Pairs]:
    pairs = pairs_of(space, f"de-en/{domain}")
    return pairs[: DOMAINS[domain]], pairs[DOMAINS[domain] :]


def untouched(space: Workspace) -> Path:
    command = [*MTREVIEW, "import_model", NAME, "--langs", "en-de", "--out"]
    return space.made("t5", lambda out: run([*command, out]).seconds)


def _corpus(space: Workspace, domain: str, size: int) -> Path:
    name, pairs = f"t5-{domain}-{size}", parts_of(space, domain)[0][: size or None]
    for side, lang in enumerate(("en", "de")):
        space.write(f"{name}.{lang}", [pair[side] for pair in pairs])
    return space.folder / name


def adapted(space: Workspace, domain: str, recipe: str, size: int = 0) -> Path:
    """Adapt by command. Its CPU time is kept, which for `auto` is what it adds to `cautious`."""
    corpus = _corpus(space, domain, size)
    start = adapted(space, domain, "cautious", size) if recipe == "auto" else untouched(space)
    command = [*MTREVIEW, "adapt", "--model", start, "--corpus", corpus]
    command += ["--recipe", recipe, "--out"]
    return space.made(f"{corpus.name}-{recipe}", lambda out: run([*command, out]).cpu_seconds)


def scores(outputs: Sequence[str], pairs: Pairs) -> str:
    own = score(outputs, [[target] for _, target in pairs])
    return f"{own.bleu:.2f} / {own.chrf:.2f}"


def quality(space: Workspace, model: Path, name: str, pairs: Pairs) -> str:
    def translate(out: Path) -> float:
        sources = space.write(f"{out.name}.en", [source for source, _ in pairs])
        done = run([*MTREVIEW, "translate", "--model", model], sources)
        out.write_text(done.output, encoding="utf-8")
        return done.cpu_seconds

    return scores(lines_of(space.made(f"{model.name}.{name}", translate)), pairs)


def run_quality(space: Workspace) -> None:
    news, rows = pairs_of(space, "ntrex/news")[:NEWS], []
    for domain in DOMAINS:
        test = parts_of(space, domain)[1]
        for recipe in "", "cautious", "auto":
            model = adapted(space, domain, recipe) if recipe else untouched(space)
            own = quality(space, model, domain, test), quality(space, model, "news", news)
            rows.append([domain, recipe or "untouched", *own, f"{space.seconds(model):.0f}"])
    table("BLEU / chrF", ["Domain", "Recipe", "Its test part", "News", "CPU s to make"], rows)


def run_curve(space: Workspace) -> None:
    test, rows = parts_of(space, "support")[1], []
    for size in CURVE:
        recipes = ["cautious", "auto"] if size > 100 else ["cautious"]
        models = [adapted(space, "support", recipe, size) for recipe in recipes]
        rows.append([size, *(quality(space, model, "support", test) for model in models)])
    table("BLEU / chrF on support", ["Corrections", "cautious", "auto"], rows)


def run_recall(space: Workspace) -> None:
    """Translate each sentence and then learn it, and count new words (Simianer et al. 2019)."""
    pairs, baseline = parts_of(space, "support")[0], untouched(space)
    before = [each.text for each in NeuralTranslator(baseline).drafts([s for s, _ in pairs])]
    model, after = baseline, []
    for number, (source, _) in enumerate(pairs):
        after.append(NeuralTranslator(model).translate(source).text)
        examples = [Example(*pair) for pair in pairs[: number + 1]]
        new = space.folder / f"online-{number}"
        adapt(baseline, examples, new, recipe="cautious", reuse=[model])
        if model != baseline:
            shutil.rmtree(model)
        model = new
    shutil.rmtree(model)
    rows = [
        [name, *_recall(pairs, own, before), scores(own, pairs)]
        for name, own in (("Untouched", before), ("Learning each", after))
    ]
    header = ["Model", "First occurrence", "Second", "Second, if first was missed", "BLEU / chrF"]
    table("Target words that the output has", header, rows)


def _recall(pairs: Pairs, outputs: Sequence[str], untouched: Sequence[str]) -> list[str]:
    seen: dict[str, int] = {}
    missed: set[str] = set()
    hits: list[list[bool]] = [[], [], []]
    for (_, target), output, plain in zip(pairs, outputs, untouched, strict=True):
        for word in {word for word in keys(target) if word.isalpha() and len(word) > 3}:
            times = seen[word] = seen.get(word, 0) + 1
            if times == 1 and word not in keys(plain):
                missed.add(word)
            for column in [times - 1, *[2] * (times == 2 and word in missed)] if times < 3 else ():
                hits[column].append(word in keys(output))
    return [f"{sum(own) / len(own):.1%} of {len(own):,}" for own in hits]


def _peer(space: Workspace, job: str, pairs: Pairs, *arguments: str | Path) -> tuple[float, str]:
    """Run a translator of neural_peers.py on one core. Returns its speed, and its scores."""
    sources = space.write("peer.en", [source for source, _ in pairs])
    command = [*ONE_CORE, sys.executable, "-m", "benchmarks.neural_peers", job, *arguments]
    seconds, *outputs = run(command, sources).output.split("\n")[:-1]
    return sum(len(source.split()) for source, _ in pairs) / float(seconds), scores(outputs, pairs)


def run_speed(space: Workspace) -> None:
    test, plain = parts_of(space, "support")[1], untouched(space)
    pretrained, rows = plain / "baseline/pretrained", []
    for name, job, arguments in (
        ("CTranslate2, int8, beam 4", "ctranslate2", [pretrained, space.folder / "ct2"]),
        ("Ours, untouched", "ours", [plain]),
        ("`generate`, beam 4", "generate", [pretrained]),
        ("Ours, with 1,202 corrections", "ours", [adapted(space, "support", "cautious")]),
        ("Ours, fine-tuned too", "ours", [adapted(space, "support", "auto")]),
    ):
        speed, own = _peer(space, job, test, *arguments)
        rows.append([name, f"{speed:.0f}", own])
    table("Translating support's test part", ["", "Words a CPU second", "BLEU / chrF"], rows)


def _stock(space: Workspace) -> Path:
    corpus = _corpus(space, "support", 0)
    train = [sys.executable, "-m", "benchmarks.neural_peers", "train"]
    train += [untouched(space) / "baseline/pretrained", corpus]
    return space.made("stock", lambda out: run([*train, out]).cpu_seconds)


def run_training(space: Workspace) -> None:
    """Time both fine-tunings, and score their weights alone, in the same search."""
    test, ours = parts_of(space, "support")[1], adapted(space, "support", "auto")
    stock = _stock(space)
    export = [*MTREVIEW, "export_model", "--model", ours, "--out"]
    exported = space.made("exported", lambda out: run([*export, out]).seconds)
    rows = []
    for name, made, weights in ("Seq2SeqTrainer", stock, stock), ("Ours", ours, exported):
        _, own = _peer(space, "ctranslate2", test, weights, space.folder / f"{weights.name}-ct2")
        rows.append([name, f"{space.seconds(made):.0f}", own])
    table("Fine-tuning on support", ["", "CPU s", "BLEU / chrF"], rows)


def run_site(space: Workspace) -> None:
    for corpus, size in ("de-en/support", DOMAINS["support"]), ("de-en/base", 10_000):
        with empty_site(space.folder / "site") as site:
            arguments = str(space.data), str(untouched(space)), corpus, size
            print(site.call("neural_site.measure", *arguments), end="", flush=True)
