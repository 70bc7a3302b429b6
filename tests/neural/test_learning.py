"""Learning at once by neighbours, and periodically by an adapter."""

import shutil
import signal
import subprocess

import pytest
import torch

from tests.engine.toy import MTREVIEW, mtreview, write_corpus
from tests.neural import tiny
from translation.engine.examples import Example
from translation.engine.neural.adapt import adapt
from translation.engine.neural.baseline import open_baseline
from translation.engine.neural.masking import Masked
from translation.engine.neural.neighbours import datastore
from translation.engine.neural.pretrained.exporting import export_model
from translation.engine.neural.pretrained.loading import load_model, load_tokenizer
from translation.engine.neural.search import Search
from translation.engine.neural.training import checkpoints
from translation.engine.neural.training.fine_tuning import fine_tune
from translation.engine.neural.training.pairs import training_pairs
from translation.engine.neural.translator import NeuralTranslator
from translation.engine.storage import folders
from translation.engine.storage.manifest import read_manifest
from translation.errors import DamagedModel, InputError

pytestmark = pytest.mark.slow
ASKED = "Koira juo yksin."
HOUND = Example("Koira syö yksin.", "The hound eats alone.")
STYLE = tiny.pairs(tiny.ANIMALS | {"Koira": "hound"})
TAUGHT = [Example(*pair) for pair in STYLE if pair[0] != ASKED]
NO_DOGS = [each for each in TAUGHT if "Koira" not in each.source]


@pytest.fixture
def learn(neural_model, tmp_path):
    def learn(examples, recipe="cautious", model=neural_model, **options):
        out = tmp_path / f"model-{len(list(tmp_path.iterdir()))}"
        adapt(model, examples, out, recipe=recipe, **options)
        return out

    return learn


@pytest.fixture(scope="module")
def tuned(neural_model, tmp_path_factory):
    out, said = tmp_path_factory.mktemp("tuned") / "model", []
    adapt(neural_model, TAUGHT, out, progress=said.append)
    assert sum("Fine-tuning: step" in line for line in said) >= 5
    assert list(out.parent.iterdir()) == [out]
    return out


def translation(model, text=ASKED, neighbours=True):
    translator = NeuralTranslator(model)
    if not neighbours:
        translator.model.tuned = translator.model.tuned._replace(neighbours=None)
    return translator.translate(text).text


def stored(model, name="datastore"):
    store = datastore.Datastore(model / name)
    return [store.entries(number).tobytes() for number in range(len(store.places))]


def test_one_correction_changes_another_sentence_and_no_unrelated_one(neural_model, learn):
    model = learn([HOUND])
    assert translation(neural_model) == "The dog drinks alone."
    assert translation(model) == "The hound drinks alone."
    assert translation(model, "Karhu juo yksin.") == "The bear drinks alone."


def test_a_correction_comes_back_as_written_with_letters_that_the_model_lacks(learn):
    correction = Example("Koira syö {n}.", "Þe hound – “Rex” – eats {n} 🦴")
    assert translation(learn([correction]), correction.source) == correction.target


def test_a_correction_of_little_weight_teaches_nothing_at_once(learn):
    assert translation(learn([HOUND._replace(weight=0.2)])) == "The dog drinks alone."


def test_updates_and_withdrawals_give_exactly_the_model_that_is_built_afresh(learn):
    model = learn(NO_DOGS)
    for examples in ([*NO_DOGS, HOUND], NO_DOGS[5:], [*NO_DOGS[20:], HOUND], TAUGHT, NO_DOGS):
        model = learn(examples, reuse=[model])
        assert stored(model) == stored(learn(examples))
    assert translation(model) == "The dog drinks alone."


def test_an_update_computes_and_writes_only_what_is_new(learn, monkeypatch):
    many = [Example(f"{s[:-1]} {n}.", f"{t[:-1]} {n}.") for n in range(8) for s, t, *_ in NO_DOGS]
    first, computed, entries_of = learn(many), [], datastore.entries_of

    def counting(pairs, *rest):
        computed.extend(pairs)
        return entries_of(pairs, *rest)

    monkeypatch.setattr(datastore, "entries_of", counting)
    second = learn([*many[1:], HOUND], reuse=[first])
    assert len(computed) == 1
    shards = [file.stat().st_nlink for file in (second / "datastore").glob("?" * 16 + ".npy")]
    assert len(shards) == 13
    assert shards.count(1) <= 2


def test_a_withdrawn_correction_leaves_nothing_in_the_files(learn):
    first = learn([*NO_DOGS, HOUND])
    (gone,) = set(stored(first)) - set(stored(second := learn(NO_DOGS, reuse=[first])))
    for file in second.rglob("*.*"):
        assert gone[:48] not in file.read_bytes()
        assert HOUND.target.encode() not in file.read_bytes()


def test_a_damaged_model_is_not_reused_and_does_not_translate(learn):
    first = learn(NO_DOGS)
    shard = max((first / "datastore").iterdir(), key=lambda file: file.stat().st_size)
    shard.write_bytes(shard.read_bytes()[:-99] + bytes(99))
    assert stored(learn(NO_DOGS, reuse=[first])) == stored(learn(NO_DOGS))
    with pytest.raises(DamagedModel):
        translation(first)


def test_adapting_an_adapted_model_forgets_nothing(learn):
    assert translation(learn(NO_DOGS[:3], model=learn([HOUND]))) == "The hound drinks alone."


def test_what_only_the_phrase_based_engine_does_is_refused(learn):
    with pytest.raises(InputError, match="Choose from: auto, cautious"):
        learn([HOUND], "C2")
    with pytest.raises(InputError, match="pairs alone"):
        learn([HOUND], target_text=["The dog."])


def test_a_few_corrections_are_not_trained_on(learn):
    facts = read_manifest(learn([HOUND], "auto")).trained_on
    assert not facts["fine_tuned"]
    assert "takes 100" in facts["tuning"]


def test_fine_tuning_puts_the_corrections_into_the_weights(tuned):
    assert translation(tuned, neighbours=False) == translation(tuned) == "The hound drinks alone."
    weights = tuned / "baseline/weights.npy"
    assert weights.stat().st_nlink > 1


def test_text_unlike_the_corrections_is_spared_the_adapter(tuned, learn):
    model, other = NeuralTranslator(tuned).model, "Eduskunta hyväksyi lain, ja koira juo."
    assert model.predictor(ASKED) is model.predictor("Koira juo vettä.") is model.tuned
    assert model.predictor(other) is model.plain

    def hypotheses(folder, text):
        return NeuralTranslator(folder)._search([text], [Masked(text, [])], Search())

    cautious = learn(TAUGHT)
    assert hypotheses(tuned, other) == hypotheses(cautious, other) != [[]]
    assert hypotheses(tuned, ASKED) != hypotheses(cautious, ASKED)


def test_an_update_keeps_the_adapter_until_one_of_its_corrections_is_withdrawn(tuned, learn):
    more = learn([*TAUGHT, Example("Lintu syö.", "The bird eats.")], "auto", weights_from=tuned)
    assert (more / "adapter/weights.npy").samefile(tuned / "adapter/weights.npy")
    assert set(stored(tuned, "adapted-datastore")) < set(stored(more, "adapted-datastore"))
    reworded = [each._replace(target=each.target.replace("hound", "dog")) for each in TAUGHT]
    for examples in NO_DOGS, reworded:
        less = learn(examples, "auto", weights_from=tuned)
        assert not (less / "adapter").exists()
        assert translation(less) == "The dog drinks alone."


def test_the_export_translates_in_transformers_as_the_adapter_does(tuned, tmp_path):
    export_model(tuned, tmp_path / "out", print)
    model, tokenizer = load_model(tmp_path / "out"), load_tokenizer(tmp_path / "out")
    with torch.no_grad():
        (output,) = model.generate(**tokenizer(ASKED, return_tensors="pt"), max_length=30)
    assert tokenizer.decode(output, skip_special_tokens=True) == "The hound drinks alone."
    assert "license: cc-by-4.0" in (tmp_path / "out/README.md").read_text()


class Killed(BaseException):
    pass


@pytest.fixture
def train(neural_model, tmp_path):
    def train(examples, progress=print):
        folder = tmp_path / f"run-{len(list(tmp_path.iterdir()))}"
        folders.share(neural_model, folder)
        pairs = training_pairs(examples, ("fi", "en"), open_baseline(folder))
        return fine_tune(folder, pairs, tmp_path / "checkpoint", progress), folder

    return train


def killed_half_way(train):
    def progress(message, seen=[]):  # noqa: B006
        seen += [message] * ("Fine-tuning: step" in message)
        if len(seen) == 3:
            raise Killed

    with pytest.raises(Killed):
        train(TAUGHT, progress)


def test_a_killed_run_goes_on_to_the_same_adapter_though_more_has_arrived(tuned, train):
    killed_half_way(train)
    said = []
    _, folder = train([*TAUGHT, Example("Lintu syö.", "The bird eats.")], said.append)
    assert said[0].startswith("Going on")
    weights = "adapter/weights.npy"
    assert (folder / weights).read_bytes() == (tuned / weights).read_bytes()


def test_a_killed_run_starts_again_if_one_of_its_corrections_is_withdrawn(train, tmp_path):
    killed_half_way(train)
    first = []

    def progress(message):
        first.append(message)
        raise Killed

    with pytest.raises(Killed):
        train(TAUGHT[1:], progress)
    assert first[0].startswith("Fine-tuning on")
    (tmp_path / "checkpoint/state.npz").write_bytes(b"PK cut short")
    assert checkpoints.load(tmp_path / "checkpoint") == {}


def test_reputation_decides_between_two_wordings(train):
    dogs = [Example(*pair) for pair in tiny.pairs() if pair[0] != ASKED]
    hounds = [each for each in TAUGHT if "hound" in each.target]
    for word in "hound", "dog":
        weighed = [e._replace(weight=2 if word in e.target else 0.2) for e in (*dogs, *hounds)]
        _, folder = train(weighed)
        assert translation(folder) == f"The {word} drinks alone."
        shutil.rmtree(folder.with_name("checkpoint"))


def test_held_out_pairs_stop_a_training_that_does_harm(neural_model, train):
    pairs = training_pairs(TAUGHT, ("fi", "en"), open_baseline(neural_model))
    spared = {pair.digest for pair in sorted(pairs, key=lambda pair: pair.lot)[:15]}
    vandalised = [
        each
        if training_pairs([each], ("fi", "en"), open_baseline(neural_model))[0].digest in spared
        else each._replace(target=" ".join(reversed(each.target.split())))
        for each in TAUGHT
    ]
    said = []
    note, folder = train(vandalised, said.append)
    assert note.startswith("Not fine-tuned, since that did not help")
    assert not (folder / "adapter").exists()
    assert len(said) < 6


def test_the_command_survives_a_kill_and_leaves_no_process(neural_model, tmp_path):
    write_corpus(tmp_path / "c", [each[:2] for each in TAUGHT])
    arguments = (
        "adapt",
        "--model",
        neural_model,
        "--corpus",
        tmp_path / "c",
        "--out",
        tmp_path / "m",
    )
    with subprocess.Popen([*MTREVIEW, *arguments], stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if "Fine-tuning: step" in line)
        process.send_signal(signal.SIGKILL)
        assert "Fine-tuned" not in process.stderr.read()  # which ends when its child has too
    assert "Going on with the fine-tuning" in mtreview(*arguments).stderr
    assert translation(tmp_path / "m") == "The hound drinks alone."


def test_an_experiment_compares_the_recipes(neural_model, tmp_path):
    write_corpus(tmp_path / "c", STYLE[20:60])
    options = "--corpus", tmp_path / "c", "--out", tmp_path / "report", "--folds", 2
    done = mtreview("experiment", "--model", neural_model, *options)
    assert done.returncode == 0, done.stderr
    rows = [line.split(",") for line in (tmp_path / "report/scores.csv").read_text().splitlines()]
    bleu = {row[0]: float(row[1]) for row in rows[1:]}
    assert bleu["cautious"] > bleu["B2"] + 10
    assert "opus-mt-tiny" in (tmp_path / "report/report.html").read_text()
