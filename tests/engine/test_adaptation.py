import gzip
from dataclasses import replace

import numpy as np
import pytest

from tests.engine.toy import LANGS, PAIRS, demo_examples, mtreview, spelt, write_corpus
from translation.engine.adaptation import jackknife
from translation.engine.adaptation.adapt import adapt, open_baseline
from translation.engine.adaptation.components import usable_examples
from translation.engine.adaptation.recipes import BUILDERS
from translation.engine.adaptation.tables import concatenated_table
from translation.engine.alignment.pharaoh import with_links
from translation.engine.corpus import Text
from translation.engine.decoder.features import weight_vector
from translation.engine.examples import Example
from translation.engine.metrics.scores import score
from translation.engine.model import LocalTranslator, open_model
from translation.engine.recipe_names import DECODER_RECIPES, RECIPES
from translation.engine.settings import PRESETS
from translation.engine.storage.manifest import read_manifest
from translation.engine.training.train import train
from translation.errors import InputError
from translation.moses.export import export

POTATO = Example("Koira syö perunaa.", "The dog eats potato.")
NEWS = demo_examples("heldout")
TRAINING, TESTING = NEWS[:60], NEWS[60:]


def chrf(model, examples=TESTING):
    translator = LocalTranslator(model)
    outputs = [translator.translate(example.source).text for example in examples]
    return score(outputs, [[example.target] for example in examples]).chrf


def test_one_correction_changes_another_sentence_and_shares_the_baselines_files(
    toy_model, tmp_path
):
    adapt(toy_model, [POTATO], tmp_path / "new")
    assert LocalTranslator(tmp_path / "new").translate("Lintu syö perunaa.") == (
        "The bird eats potato.",
        [],
        "decoder",
    )
    pairs = "baseline/table/pairs.npy"
    assert (tmp_path / "new" / pairs).samefile(toy_model / pairs)


def test_adapting_an_adapted_model_forgets_nothing(toy_model, tmp_path):
    adapt(toy_model, [POTATO], tmp_path / "first")
    adapt(
        tmp_path / "first",
        [POTATO, Example("Orava nukkuu.", "The squirrel sleeps.")],
        tmp_path / "second",
    )
    output = LocalTranslator(tmp_path / "second").translate("Orava syö perunaa.")
    assert output.text == "The squirrel eats potato."
    assert read_manifest(tmp_path / "second").trained_on["corrections"] == 2


@pytest.mark.parametrize(("weights", "word"), [((3, 0.4), "potato"), ((0.4, 3), "spud")])
def test_where_corrections_disagree_the_weightier_wins(toy_model, tmp_path, weights, word):
    targets = POTATO.target, "The dog eats spud."
    adapt(
        toy_model,
        [Example(POTATO.source, *own) for own in zip(targets, weights, strict=True)],
        tmp_path / "new",
    )
    assert word in LocalTranslator(tmp_path / "new").translate("Kissa syö perunaa.").text


def test_every_recipe_has_a_name_and_a_builder():
    assert BUILDERS.keys() == DECODER_RECIPES.keys()


@pytest.mark.parametrize("recipe", DECODER_RECIPES)
def test_each_recipe_makes_a_model_and_those_with_in_domain_phrases_gain(
    demo_model, tmp_path, recipe
):
    adapt(
        demo_model, TRAINING, tmp_path / "new", recipe=recipe, source_text=[e.source for e in NEWS]
    )
    gain = chrf(tmp_path / "new") - chrf(demo_model)
    assert gain > 5 if recipe[0] not in "BL" else abs(gain) < 8
    assert read_manifest(tmp_path / "new").trained_on["recipe"] == recipe


@pytest.mark.parametrize("recipe", RECIPES)
def test_each_recipe_copes_with_a_single_pair(toy_model, tmp_path, recipe):
    adapt(toy_model, [POTATO], tmp_path / "new", recipe=recipe)
    assert "dog" in LocalTranslator(tmp_path / "new").translate(POTATO.source).text.lower()


def test_merging_counts_gives_the_table_of_training_on_both_corpora(tmp_path):
    rows = [
        ("a b c", "x y z", "0-0 1-2 2-1"),
        ("a b", "x w", "0-0 1-1"),
        ("b c d", "y z", "0-1 1-0"),
    ] * 2
    rows[-1] = "a e", "x w v", "0-0 1-2"
    settings = replace(PRESETS["moses"], tokenized=True)
    for name, own in ("old", rows[:4]), ("both", rows):
        train(
            [row[:2] for row in own],
            LANGS,
            tmp_path / name,
            settings=settings,
            alignment=[row[2] for row in own],
        )
    sources, targets, links = zip(*rows[4:], strict=True)
    new = with_links(Text.of(map(str.split, sources)), Text.of(map(str.split, targets)), links)
    merged = concatenated_table(open_baseline(tmp_path / "old"), new, np.ones(2))

    def entries(table):
        values = np.hstack((table.scores, table.reordering))
        return {
            spelt(table.bitext, pair): row for pair, row in zip(table.pairs, values, strict=True)
        }

    ours, expected = entries(merged), entries(open_baseline(tmp_path / "both").table)
    assert ours.keys() == expected.keys()
    assert all(ours[pair] == pytest.approx(expected[pair], abs=1e-4) for pair in expected)


def test_pairs_that_are_no_translations_are_left_out_and_real_ones_stay(demo_model):
    baseline = open_baseline(demo_model)
    assert usable_examples(baseline, NEWS) == NEWS
    misaligned = [Example(a.source, b.target) for a, b in zip(TRAINING, TESTING, strict=False)]
    junk = [Example(e.source, target) for e in TESTING for target in ("lol lol lol", e.source, "")]
    assert len(usable_examples(baseline, misaligned)) <= 0.15 * len(misaligned)
    assert len(usable_examples(baseline, junk)) <= 0.05 * len(junk)


def test_nothing_to_learn_from_is_refused_and_leaves_no_folder(toy_model, tmp_path):
    with pytest.raises(InputError, match="None of the 2 pairs"):
        adapt(toy_model, [Example("Kissa.", ""), POTATO._replace(weight=0)], tmp_path / "new")
    with pytest.raises(InputError, match="no recipe X9"):
        adapt(toy_model, [POTATO], tmp_path / "new", recipe="X9")
    assert not list(tmp_path.iterdir())


def test_target_text_alone_steers_the_choice_of_words(tmp_path):
    corpus = [
        *PAIRS,
        ("Kissa laulaa.", "The kitten sings."),
        ("Kissa juoksee.", "The kitten runs."),
    ]
    train(corpus, LANGS, tmp_path / "old")
    (tmp_path / "text").write_text("".join(f"The kitten eats meat {n}.\n" for n in range(300)))
    mtreview(
        "adapt",
        "--model",
        tmp_path / "old",
        "--target-text",
        tmp_path / "text",
        "--out",
        tmp_path / "new",
    )
    old, new = (
        LocalTranslator(tmp_path / name).translate("Kissa syö lihaa.").text
        for name in ("old", "new")
    )
    assert (old, new) == ("The cat eats meat.", "The kitten eats meat.")


def test_the_command_adapts_by_a_named_recipe_and_its_stages_are_exported(toy_model, tmp_path):
    corpus = write_corpus(tmp_path / "news", [POTATO, ("Kissa.", "")])
    done = mtreview(
        "adapt",
        "--model",
        toy_model,
        "--corpus",
        corpus,
        "--recipe",
        "P1",
        "--out",
        tmp_path / "new",
    )
    assert "unlike translations: 1" in done.stderr
    export(open_model(tmp_path / "new"), tmp_path / "export")
    with gzip.open(tmp_path / "export/post-editing/phrase-table.gz", "rt") as table:
        assert any(line.startswith("perunaa ||| potato |||") for line in table)


def test_tuned_weights_are_used_again_without_tuning(demo_model, tmp_path, monkeypatch):
    monkeypatch.setattr(jackknife, "FEWEST_SENTENCES", 50)
    monkeypatch.setattr(
        jackknife, "tune", lambda systems, *_: (weight_vector(systems[0]) * 1.5, 1, 2)
    )
    adapt(demo_model, NEWS, tmp_path / "tuned")
    monkeypatch.delattr(jackknife, "tune")
    adapt(demo_model, TRAINING, tmp_path / "quick", weights_from=tmp_path / "tuned")
    tuned, quick = (
        weight_vector(open_model(tmp_path / name)[0]).tolist() for name in ("tuned", "quick")
    )
    assert quick == tuned


def test_a_baseline_recipe_learns_nothing_not_even_casing(toy_model, tmp_path):
    shouted = Example("Koira syö kalaa nopeasti.", "The dog eats FISH fast.")
    for recipe, expected in ("B2", "The cat eats fish."), ("cautious", "The cat eats FISH."):
        adapt(toy_model, [shouted], tmp_path / recipe, recipe=recipe)
        assert LocalTranslator(tmp_path / recipe).translate("Kissa syö kalaa.").text == expected
