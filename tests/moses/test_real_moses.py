"""Against the real programs, in the folder that MOSES_BIN names. See docs/moses.md."""

import subprocess
from unittest.mock import ANY

import pytest

from tests.engine.toy import DEMO, LANGS, MTREVIEW, demo_examples, mtreview
from tests.moses.servers import only_loopback, serving
from translation.engine.adaptation.adapt import adapt
from translation.engine.decoder.decoder import Decoder
from translation.engine.model import LocalTranslator, open_model
from translation.engine.text.pipeline import Pipeline
from translation.engine.training.train import train
from translation.formats.corpus import read_corpus
from translation.formats.plain import read_lines
from translation.moses.client import call
from translation.moses.export import export
from translation.moses.translator import connect


@pytest.fixture(scope="module")
def folder(moses_bin, tmp_path_factory):
    folder = tmp_path_factory.mktemp("real")
    train(read_corpus([str(DEMO / "baseline")], LANGS), LANGS, folder / "baseline")
    adapt(folder / "baseline", demo_examples("heldout"), folder / "adapted")
    for name in ("baseline", "adapted"):
        export(open_model(folder / name), folder / f"{name}-export")
    return folder


@pytest.fixture
def isolated():
    if not only_loopback():
        pytest.skip("real Moses listens on every interface: run in a namespace with only loopback")


def news_tokens(model):
    pipeline = Pipeline.of_model(model)
    return [" ".join(pipeline.source.tokens(line)) for line in read_lines(DEMO / "news.fi")]


@pytest.mark.parametrize("program", ["moses", "moses2"])
@pytest.mark.parametrize("name", ["baseline", "adapted"])
def test_real_moses_loads_an_export_and_translates_alike(moses_bin, folder, program, name):
    text = "".join(f"{line}\n" for line in news_tokens(folder / name))
    flags, cwd = ["-f", "moses.ini", "-output-hypo-score"], folder / f"{name}-export"
    real = subprocess.run(
        [moses_bin / program, *flags],
        input=text,
        text=True,
        capture_output=True,
        cwd=cwd,
        check=True,
    )
    ours = mtreview("moses", *flags, stdin=text, cwd=cwd)
    pairs = list(
        zip(
            *([line.split() for line in done.stdout.splitlines()] for done in (real, ours)),
            strict=True,
        )
    )
    same = sum(a[1:] == b[1:] and abs(float(a[0]) - float(b[0])) < 0.01 for a, b in pairs)
    assert same >= 0.97 * len(pairs) > 100


@pytest.mark.parametrize("program", ["moses", "moses2"])
def test_the_client_gets_from_real_moses_what_our_decoder_gives(
    moses_bin, isolated, folder, program
):
    model, lines = (
        folder / "adapted",
        [*read_lines(DEMO / "news.fi"), "Valitse a|b, [c] tai <d> & e."],
    )
    with serving(moses_bin / program, "-f", "moses.ini", cwd=folder / "adapted-export") as url:
        theirs = list(map(connect(url, LANGS, model).translate, lines))
    ours = list(map(LocalTranslator(model).translate, lines))
    assert sum(a == b for a, b in zip(ours, theirs, strict=True)) >= 0.97 * len(lines)
    assert "a|b" in theirs[-1].text


def rounded(value):
    if isinstance(value, dict):
        return {key: ANY if key == "fvals" else rounded(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(rounded, value))
    return pytest.approx(value, abs=0.01) if isinstance(value, float) else value


def test_our_replies_equal_those_of_real_moses(moses_bin, isolated, folder):
    switches = ["align", "word-align", "nbest-distinct", "add-score-breakdown"]
    options = {"nbest": 2, **dict.fromkeys(switches, "true")}
    lines, cwd, replies = news_tokens(folder / "baseline")[:40], folder / "baseline-export", []
    for command in [moses_bin / "moses"], [*MTREVIEW, "moses"]:
        with serving(*command, "-f", "moses.ini", "-search-algorithm", 0, cwd=cwd) as url:
            replies.append([call(url, "translate", {"text": line, **options}) for line in lines])
    for theirs, ours in zip(*replies, strict=True):
        # Moses may give up on finding distinct wordings, and in a list it takes target positions
        # from the paths that were recombined.
        del ours["nbest"][len(theirs["nbest"]) :]
        for item in (*theirs["nbest"], *ours["nbest"]):
            del item["align"], item["word-align"]
        assert ours == rounded(theirs)


def test_real_moses_reads_a_class_model_as_a_second_factor(moses_bin, folder):
    adapt(folder / "baseline", demo_examples("heldout"), folder / "factored", recipe="factored")
    stages, lines = open_model(folder / "factored"), news_tokens(folder / "factored")
    export(stages, folder / "factored-export")
    real = subprocess.run(
        [moses_bin / "moses", "-f", "moses.ini", "-output-hypo-score"],
        input="".join(f"{line}\n" for line in lines),
        text=True,
        capture_output=True,
        cwd=folder / "factored-export",
        check=True,
    )
    theirs = [float(line.split()[0]) for line in real.stdout.splitlines()]
    ours = [Decoder(stages[0]).decode(line.split()).score() for line in lines]
    assert sum(abs(a - b) < 0.01 for a, b in zip(ours, theirs, strict=True)) >= 0.9 * len(lines)
