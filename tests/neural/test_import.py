import json
import shutil
from types import SimpleNamespace

import huggingface_hub
import pytest
import torch
from safetensors.torch import load_file, save_file

from tests.engine.toy import mtreview
from tests.neural import tiny
from translation.engine.neural import requirements
from translation.engine.neural.baseline import open_baseline
from translation.engine.neural.pretrained.importing import import_model
from translation.engine.neural.pretrained.languages import closest
from translation.engine.neural.pretrained.loading import load_model, load_tokenizer
from translation.engine.neural.translator import NeuralTranslator
from translation.engine.registry import engine_of
from translation.engine.storage.manifest import read_manifest
from translation.errors import InputError

LANGS = "fi", "en"


@pytest.fixture
def copy(pretrained, tmp_path):
    return shutil.copytree(pretrained, tmp_path / "copy")


def imported(folder, langs=LANGS):
    out = folder.with_name("-".join(langs))
    import_model(str(folder), langs, out, print)
    return out


def refused(folder, message, langs=LANGS):
    before = set(folder.parent.iterdir())
    with pytest.raises(InputError, match=message):
        imported(folder, langs)
    assert set(folder.parent.iterdir()) == before


def test_the_command_makes_a_model_that_translates(pretrained, tmp_path):
    done = mtreview("import_model", pretrained, "--langs", "fi-en", "--out", tmp_path / "m")
    assert done.returncode == 0, done.stderr
    done = mtreview(
        "translate", "--model", tmp_path / "m", stdin="Kissa syö nyt.\n\nKarhu juo usein."
    )
    assert (done.stdout, done.stderr) == ("The cat eats now.\n\nThe bear drinks often.\n", "")
    facts = read_manifest(tmp_path / "m").trained_on
    assert (facts["pretrained"], facts["licence"]) == ("opus-mt-tiny", "cc-by-4.0")


@pytest.mark.parametrize(
    ("family", "options", "langs", "message"),
    [
        (tiny.marian, {}, ("en", "fi"), "does not translate en-fi. It has fi-en"),
        (tiny.marian, {"card": "language: [fi, en, sv]"}, ("sv", "en"), "It has fi-en"),
        (tiny.marian, {"target": "gem", "codes": [">>deu<<"]}, LANGS, "It has fi-deu"),
        (tiny.marian, {"source": "urj", "card": "language: [et, en]"}, LANGS, "It has urj-en"),
        (tiny.m2m, {}, ("fi", "se"), "does not translate se. It has af, am"),
        (tiny.nllb, {}, ("sr_Latn", "en"), "does not translate sr_Latn"),
        (tiny.t5, {}, ("en", "fi"), "It has fi-en"),
    ],
)
def test_a_pair_that_the_model_lacks_is_refused(tmp_path, family, options, langs, message):
    refused(tiny.write(tmp_path / "model", family, **options), message, langs)


def test_a_group_of_languages_is_read_from_the_card(tmp_path):
    folder = tiny.write(tmp_path / "m", tiny.marian, source="gmq", card="language: [da, no, en]")
    assert read_manifest(imported(folder, ("nb", "en"))).langs == ("nb", "en")


def test_an_old_nllb_model_gets_its_language_after_the_text(tmp_path):
    folder = tiny.write(tmp_path / "model", tiny.nllb, legacy=True)
    tokenizer = load_tokenizer(folder)
    tokenizer.src_lang = "fin_Latn"
    assert open_baseline(imported(folder)).source.encode("Ei") == tokenizer("Ei")["input_ids"]


@pytest.mark.parametrize(
    ("lang", "code"),
    {
        "ar": "arb_Arab",
        "zh": "zho_Hans",
        "zh_TW": "zho_Hant",
        "no": "nob_Latn",
        "ko": "kor_Hang",
    }.items(),
)
def test_a_language_finds_its_code(lang, code):
    codes = "ary_Arab arb_Arab zho_Hant zho_Hans nno_Latn dan_Latn nob_Latn kor_Hang ROMANCE"
    assert closest(lang, codes.split()) == code
    assert closest("sv", codes.split()) is None


def test_a_folder_as_old_releases_wrote_it_is_read_and_its_pickle_is_not_stored(copy):
    torch.save(load_model(copy).state_dict(), copy / "pytorch_model.bin")
    for name in "model.safetensors", "generation_config.json":
        (copy / name).unlink()
    config = json.loads((copy / "config.json").read_text())
    config |= {"num_beams": 6, "max_length": 512, "bad_words_ids": [[2]], "early_stopping": True}
    config |= {"static_position_embeddings": True, "normalize_before": False, "_num_labels": 3}
    (copy / "config.json").write_text(json.dumps(config))
    (copy / "tokenizer_config.json").write_text('{"target_lang": "en", "source_lang": "fi"}')
    model = imported(copy)
    assert NeuralTranslator(model).translate("Kissa syö nyt.").text == "The cat eats now."
    kinds = {file.suffix for file in model.rglob("*.*")}
    assert kinds == {".json", ".npy", ".safetensors", ".spm"}


def test_code_in_a_pickle_does_not_run(copy, tmp_path):
    class Payload:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    torch.save({"weight": Payload()}, copy / "pytorch_model.bin")
    (copy / "model.safetensors").unlink()
    refused(copy, "cannot be read as a translation model")


def test_code_that_the_model_names_does_not_run(copy, tmp_path):
    (copy / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((copy / "config.json").read_text())
    config["auto_map"] = {"AutoConfig": "own.Config", "AutoModelForSeq2SeqLM": "own.Model"}
    (copy / "config.json").write_text(json.dumps(config))
    assert not list(imported(copy).rglob("*.py"))
    assert not (tmp_path / "ran").exists()


def test_what_is_no_whole_translation_model_is_refused(copy):
    tensors = load_file(copy / "model.safetensors")
    del tensors["model.decoder.layers.0.fc1.weight"]
    save_file(tensors, copy / "model.safetensors", {"format": "pt"})
    refused(copy, "it lacks 1 of its weights")
    (copy / "model.safetensors").write_bytes(b"cut short")
    refused(copy, "cannot be read as a translation model")
    (copy / "config.json").write_text('{"model_type": "bert"}')
    refused(copy, "its type is bert")
    (copy / "config.json").unlink()
    refused(copy, "it has no config.json")
    refused(copy.with_name("absent"), "neither a folder nor a public model")


def test_a_download_is_of_one_revision_and_of_weights_only_if_they_fit(copy, monkeypatch):
    names = [*(file.name for file in copy.iterdir()), "pytorch_model.bin", "own.py", "onnx/a.json"]
    info = SimpleNamespace(sha="abc123", siblings=[SimpleNamespace(rfilename=n) for n in names])
    fetched, said = [], []

    def download(name, file, revision, tqdm_class):
        fetched.append((file, revision))
        with tqdm_class(total=300_000_000 if "safetensors" in file else 10, unit="B"):
            return str(copy / file)

    monkeypatch.setattr(huggingface_hub, "model_info", lambda name: info)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    with pytest.raises(InputError, match="does not translate"):
        import_model("someone/tiny", ("sv", "en"), copy.with_name("out"), said.append)
    assert ("model.safetensors", "abc123") not in fetched
    import_model("someone/tiny", LANGS, copy.with_name("out"), said.append)
    assert set(fetched) == {(file.name, "abc123") for file in copy.iterdir()}
    assert said[0] == "Downloading model.safetensors: 0 of 300 MB"
    assert read_manifest(copy.with_name("out")).trained_on["revision"] == "abc123"


def test_without_the_extra_the_message_gives_the_command(neural_model, monkeypatch):
    monkeypatch.setattr(requirements, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install '\.\[neural\]'"):
        engine_of(neural_model)["translator"]
