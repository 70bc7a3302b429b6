from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.engine.toy import LANGS, demo_examples
from translation.engine.corpus import Text
from translation.engine.metrics.scores import score
from translation.engine.model import LocalTranslator
from translation.engine.morphs.learning import learn_morphology
from translation.engine.morphs.morfessor import train_morfessor
from translation.engine.morphs.names import Names, matching_names
from translation.engine.morphs.segmenter import Segmenter
from translation.engine.settings import PRESETS
from translation.engine.storage.manifest import read_manifest
from translation.engine.text.casing import Casing
from translation.engine.text.normalise import normalise
from translation.engine.text.pipeline import Decoded, Pipeline
from translation.engine.text.sides import BOUND, sides_of
from translation.engine.training import preparation
from translation.engine.training.train import train

STEMS = ["talo", "kirja", "koulu", "auto", "metsikko", "kaupunki", "laiva"]
STEMS += ["juna", "katu", "kala", "tuoli", "sauna", "pallo", "kirkko"]
ENDINGS = ["", "ssa", "lla", "sta", "lle", "ksi", "lta"]
WORDS = [stem + ending for stem, ending in product(STEMS, ENDINGS)]
PLACES = ["Boston", "Oregon", "London", "Lyon", "Dublin", "Berlin"]
MORPHS = replace(PRESETS["auto"], units="morphs")


@pytest.fixture(scope="module")
def morphology():
    names = matching_names(([place + "issa"], [place]) for place in PLACES)
    return replace(learn_morphology(Text.of([WORDS, ["koululle"] * 10]), False), names=names)


def test_morfessor_finds_the_stems_and_endings_that_words_were_made_of():
    expected = dict.fromkeys(STEMS, len(ENDINGS)) | dict.fromkeys(ENDINGS[1:], len(STEMS))
    assert train_morfessor(WORDS) == expected


@given(st.sets(st.text("abä", min_size=1, max_size=12), min_size=1, max_size=40))
def test_morph_counts_account_for_every_letter(words):
    morphs = train_morfessor(sorted(words))
    assert sorted("".join(morph * count for morph, count in morphs.items())) == sorted(
        "".join(words)
    )


@pytest.mark.parametrize("categories", [False, True])
def test_an_unseen_compound_is_split_and_only_its_ending_is_a_suffix(categories):
    pieces = Segmenter(learn_morphology(Text.of([WORDS]), categories)).split("kirjakoulussa")
    assert [(p.folded, p.is_suffix) for p in pieces] == [
        ("kirja", False),
        ("koulu", False),
        ("ssa", True),
    ]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("Talossa koululle", "talo +ssa koululle"),
        ("EU:lle ja kirja-autolla", "eu +lle ja kirja @-@ auto +lla"),
        ("talo Taloxwyfordissa", "talo taloxwyford +issa"),
        ("talo Bergen", "talo bergen"),
    ],
)
def test_source_words_become_morphs_but_frequent_words_and_names_stay_whole(
    morphology, text, tokens
):
    source, _ = sides_of(LANGS, MORPHS, (morphology, None))
    assert source.tokens(text) == tokens.replace("+", BOUND).split()


def test_a_name_is_copied_without_its_ending(morphology):
    source, _ = sides_of(LANGS, MORPHS, (morphology, None))
    pipeline = Pipeline(LANGS, MORPHS, source, Casing())
    output = pipeline.translate("Wyfordissa.", lambda tokens: Decoded(list(tokens), {0, 1}))
    assert output == ("Wyford.", [(0, 6)], "decoder")


def test_in_domain_names_teach_endings_that_change_the_stem():
    assert Names([]).split("virtasen") == ("virtasen", "")
    taught = Names([], [("lahtisen", "lahtinen"), ("aaltosen", "aaltonen")])
    assert taught.split("virtasen") == ("virtanen", "sen")


@given(st.text("talokirjsA1-+&:İ ", max_size=30))
def test_any_text_splits_into_tokens_and_target_morphs_join_to_the_same_words(morphology, text):
    source, target = sides_of(LANGS, MORPHS, (morphology, morphology))
    assert all(token.split() == [token] and token != BOUND for token in source.tokens(text))
    _, unsplit = sides_of(LANGS, MORPHS)
    joined = " ".join(target.tokens(text)).replace(f" {BOUND}", "")
    assert joined == " ".join(unsplit.tokens(normalise(text)))


@pytest.mark.parametrize(("units", "categories"), [("morphs", False), ("morphs-both", True)])
def test_a_morph_model_writes_whole_words(tmp_path, units, categories):
    pairs = [example[:2] for example in demo_examples("baseline")]
    train(
        pairs,
        LANGS,
        tmp_path / "model",
        settings=replace(MORPHS, units=units, categories=categories),
    )
    news, translator = demo_examples("heldout"), LocalTranslator(tmp_path / "model")
    outputs = [translator.translate(example.source).text for example in news]
    assert not any(sign in "".join(outputs) for sign in "&+@")
    assert score(outputs, [[example.target] for example in news]).chrf > 55


def test_morphs_are_chosen_for_a_richly_inflected_source_with_enough_words(tmp_path, monkeypatch):
    pairs = [(stem + ending, f"{ending} {stem}") for stem, ending in product(STEMS, ENDINGS)]

    def units(name, corpus):
        train(corpus, LANGS, tmp_path / name)
        return read_manifest(tmp_path / name).settings.units

    assert units("small", pairs) == "words"
    monkeypatch.setattr(preparation, "_ENOUGH_TYPES", 50)
    assert (units("rich", pairs), units("poor", [pair[::-1] for pair in pairs])) == (
        "morphs",
        "words",
    )


def test_an_ending_that_common_words_show_to_be_no_inflection_is_left_on_names():
    foreign = [(f"{stem}nen", f"{stem}ne") for stem in ("way", "pay", "boy", "tay", "kay")]
    stems = [first + second for first, second in product(STEMS[:5], STEMS[5:10])]
    words = {stem + ending for stem in stems for ending in ("", "n", "inen")}
    uninflected = Names(foreign).uninflected_endings(words)
    assert Names(foreign).split("häyrynen") == ("häyryne", "n")
    assert Names(foreign, (), uninflected).split("häyrynen") == ("häyrynen", "")
