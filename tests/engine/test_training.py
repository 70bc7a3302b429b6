import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from tests.engine.toy import LANGS, PAIRS, mtreview, write_corpus
from translation.engine.adaptation.adapt import adapt
from translation.engine.examples import Example
from translation.engine.metrics.scores import score
from translation.engine.model import LocalTranslator
from translation.engine.settings import PRESETS
from translation.engine.storage import folders
from translation.engine.storage.manifest import read_manifest
from translation.engine.training.train import train
from translation.errors import DamagedModel, InputError


def test_ten_pairs_make_a_model_that_translates_new_sentences(toy_model):
    translator = LocalTranslator(toy_model)
    assert translator.translate("Lintu juoksee Helsinkiin.").text == "The bird runs to Helsinki."
    output = translator.translate("Kissa syö perunaa.")
    assert output == ("The cat eats perunaa.", [(13, 20)], "decoder")


@pytest.mark.parametrize("pairs", [[("Talo", "House")], [("1", "1"), ("!", "?")]])
def test_even_a_pair_or_two_can_be_trained_on(tmp_path, pairs):
    train(pairs, LANGS, tmp_path / "model")
    assert LocalTranslator(tmp_path / "model").translate(pairs[0][0]).text == pairs[0][1]


def test_empty_overlong_and_lopsided_pairs_are_left_out_and_counted(tmp_path):
    bad = [("", "Empty."), ("sana " * 200, "word " * 200), ("Ei", "word " * 20)]
    train(PAIRS + bad, LANGS, tmp_path / "model")
    assert read_manifest(tmp_path / "model").trained_on == {"pairs": 10, "left_out": 3}


@pytest.mark.parametrize("pairs", [[], [("", "")]])
def test_a_corpus_with_nothing_usable_is_refused_and_leaves_no_folder(tmp_path, pairs):
    with pytest.raises(InputError, match="None of the"):
        train(pairs, LANGS, tmp_path / "model")
    assert not list(tmp_path.iterdir())


def test_a_model_is_never_overwritten(toy_model):
    with pytest.raises(InputError, match="already exists"):
        train(PAIRS, LANGS, toy_model)


def test_a_model_folder_holds_only_json_and_plain_arrays(toy_model):
    assert {path.suffix for path in toy_model.rglob("*") if path.is_file()} == {".json", ".npy"}
    assert not any(np.load(path).dtype.hasobject for path in toy_model.rglob("*.npy"))


def test_a_cut_off_file_or_a_newer_format_is_named(toy_model, tmp_path):
    model = shutil.copytree(toy_model, tmp_path / "model")
    scores = model / "baseline/table/scores.npy"
    scores.write_bytes(scores.read_bytes()[:200])
    with pytest.raises(InputError, match=r"scores\.npy is missing or damaged"):
        LocalTranslator(model)
    (model / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(InputError, match="format 99"):
        LocalTranslator(model)


@pytest.mark.parametrize("name", ["baseline/lm/arcs.npy", "model.json", "memory/letters.npy"])
def test_one_changed_byte_is_noticed(toy_model, tmp_path, name):
    model = tmp_path / "model"
    adapt(shutil.copytree(toy_model, tmp_path / "copy"), [Example(*PAIRS[0])], model)
    LocalTranslator(model)
    content = (model / name).read_bytes()
    changed = content.replace(b"0.3", b"0.4", 1) if "json" in name else content[:-1] + b"?"
    (model / name).write_bytes(changed)
    with pytest.raises(DamagedModel, match=name):
        LocalTranslator(model)


def test_appended_rows_read_back_as_one_array(tmp_path):
    parts = [np.zeros((0, 2)), np.ones((9, 2)), np.full((1000, 2), 2.0)]
    for part in parts:
        folders.append(tmp_path, rows=part)
    assert folders.load(tmp_path, "rows").tolist() == np.concatenate(parts).tolist()


def test_the_commands_train_and_translate_line_for_line(tmp_path):
    corpus, model = write_corpus(tmp_path / "corpus", PAIRS), tmp_path / "model"
    trained = mtreview("train", "--langs", "fi-en", "--corpus", corpus, "--out", model)
    assert (trained.returncode, trained.stdout) == (0, "")
    done = mtreview("translate", "--model", model, stdin="\ufeffKoira laulaa.\r\n\nLintu nukkuu.")
    assert done.stdout == "The dog sings.\n\nThe bird sleeps.\n"


def test_a_mistake_on_the_command_line_gets_one_line(tmp_path, toy_model):
    for done, message in [
        (mtreview("translate", "--model", tmp_path), "not a model folder"),
        (mtreview("translate", "--model", toy_model, stdin=b"ok\n\xe4\n"), "Line 2 is not UTF-8"),
    ]:
        assert done.returncode == 1
        assert message in done.stderr
        assert len(done.stderr.splitlines()) == 1


def test_a_two_word_translation_that_equals_one_of_its_references_scores_100():
    assert score(["Good day"], [["Hello", "good day"]])[:2] == pytest.approx((100, 100))


def test_tokenised_text_is_split_at_plain_spaces_only_so_that_given_links_fit(tmp_path):
    settings = replace(PRESETS["moses"], tokenized=True)
    pair = "1\xa0000 \xad Taloa", "1,000 Houses"
    train([pair], LANGS, tmp_path / "model", settings=settings, alignment=["0-0 2-1"])
    assert LocalTranslator(tmp_path / "model").translate("Taloa").text == "Houses"
