import pytest

from tests.engine.toy import demo_examples, mtreview, write_corpus
from translation.engine.adaptation import jackknife, layer
from translation.engine.adaptation.adapt import adapt, open_baseline
from translation.engine.adaptation.components import AdaptationData
from translation.engine.examples import Example
from translation.engine.memory.hybrid import Hybrid
from translation.engine.model import LocalTranslator, open_model
from translation.engine.output import Output
from translation.engine.storage.manifest import read_manifest
from translation.errors import InputError

NEWS = demo_examples("heldout")
POTATO = Example("Koira syö 3 perunaa.", "The DOG eats 3 potatoes!")


def test_corrections_come_back_as_written_and_with_another_number(toy_model, tmp_path):
    adapt(toy_model, [POTATO], tmp_path / "new")
    translate = LocalTranslator(tmp_path / "new").translate
    assert translate(POTATO.source) == (POTATO.target, [], "correction")
    assert translate("Koira syö 40 perunaa.") == ("The DOG eats 40 potatoes!", [], "repaired")
    assert translate("Lintu juoksee.").origin == "decoder"


@pytest.mark.parametrize(("votes", "returned"), [(0, False), (1, True)])
def test_an_unlikely_pair_is_returned_only_if_vouched_for(demo_model, tmp_path, votes, returned):
    odd = Example(NEWS[0].source, NEWS[50].target, votes=votes)
    adapt(demo_model, [odd, *NEWS[1:5]], tmp_path / "new")
    assert (LocalTranslator(tmp_path / "new").translate(odd.source).text == odd.target) == returned


def test_a_baseline_recipe_remembers_nothing(toy_model, tmp_path):
    adapt(toy_model, [POTATO], tmp_path / "new", recipe="B2")
    assert LocalTranslator(tmp_path / "new").translate(POTATO.source).origin == "decoder"


def test_lin_ebmt_is_a_system_of_its_own(toy_model, tmp_path):
    pairs = ("Koira nukkuu.", "The dog sleeps."), ("Lintu juoksee.", "The bird runs.")
    adapt(toy_model, [Example(*pair) for pair in pairs], tmp_path / "new", recipe="ebmt")
    translate = LocalTranslator(tmp_path / "new").translate
    assert translate("Koira juoksee.") == ("The dog runs.", [], "examples")
    assert translate("Kissa juoksee.").unknown == [(0, 5)]  # which the decoder knows
    assert translate("").text == ""


def test_synthetic_pairs_teach_words_but_are_not_returned_or_tuned_on(
    demo_model, tmp_path, monkeypatch
):
    tuned_on = []
    monkeypatch.setattr(jackknife, "FEWEST_SENTENCES", 10)
    monkeypatch.setattr(jackknife, "tune", lambda _, data, __: (tuned_on.extend(data), 0, 0))
    synthetic = [example._replace(weight=0.1, synthetic=True) for example in NEWS[20:40]]
    adapt(demo_model, NEWS[:20] + synthetic, tmp_path / "new")
    before, after = (LocalTranslator(model).translate for model in (demo_model, tmp_path / "new"))
    assert {after(example.source).origin for example in synthetic} == {"decoder"}
    unknown = [sum(len(own(e.source).unknown) for e in synthetic) for own in (before, after)]
    assert unknown[1] < unknown[0]
    trained_on = read_manifest(tmp_path / "new").trained_on
    assert (len(tuned_on), trained_on["corrections"], trained_on["synthetic"]) == (20, 20, 20)


def test_an_outside_system_learns_without_a_decoder_and_ignores_an_unrelated_text(tmp_path):
    layer.start(("fi", "en"), tmp_path / "empty")
    draft = "The minister said yesterday that taxes would remain unchanged."
    spam = Example("Ministeri sanoi.", "Visit cheap online casino bonus offers today", draft=draft)
    adapt(tmp_path / "empty", [POTATO, spam], tmp_path / "new")
    hybrid, system = Hybrid(tmp_path / "new"), lambda text: Output(draft, [])
    assert hybrid.translate(POTATO.source, system).text == POTATO.target
    assert hybrid.translate(spam.source, system).text == draft
    assert [example.target for example in hybrid.similar("Kissa syö", 2)] == [POTATO.target]
    with pytest.raises(InputError, match="has no decoder"):
        open_model(tmp_path / "new")


def test_the_commands_correct_a_file_of_another_systems_output(tmp_path):
    corpus = write_corpus(tmp_path / "c", [POTATO[:2], ("Moi.", "Hi.")])
    drafts, model = tmp_path / "drafts", tmp_path / "new"
    drafts.write_text("A dog eats 3 potato.\nHello.\n")
    mtreview("adapt", "--langs", "fi-en", "--corpus", corpus, "--drafts", drafts, "--out", model)
    command = "translate", "--model", model, "--drafts", drafts
    done = mtreview(*command, stdin="Koira syö 5 perunaa.\nTerve vaan\n")
    assert done.stdout == "The DOG eats 5 potatoes!\nHello.\n"
    assert "has 2 lines, and the input has 1" in mtreview(*command, stdin="Moi\n").stderr


def test_many_examples_are_tuned_on_one_fold_from_all_through_them(demo_model, monkeypatch):
    monkeypatch.setattr(jackknife, "_FEW", 50)
    in_domain = AdaptationData(open_baseline(demo_model), NEWS)
    (fold,) = jackknife._folds(lambda own: [], in_domain)
    assert sorted([*fold.training.examples, *fold.held_out]) == sorted(NEWS)
    assert {NEWS.index(example) // 25 for example in fold.held_out} == {0, 1, 2, 3}
    assert len(fold.held_out) == len(NEWS) // 5
