from itertools import product

import pytest

from tests.engine.toy import demo_examples
from translation.engine.adaptation.adapt import adapt
from translation.engine.adaptation.factors import class_model
from translation.engine.corpus import Text
from translation.engine.lm.classes import induce
from translation.engine.model import open_model
from translation.errors import InputError

KINDS = ["the", "a"], ["red", "old", "big"], ["cat", "dog", "owl", "hen"], ["runs", "eats", "naps"]


def test_words_that_stand_in_the_same_places_get_the_same_class():
    classes = induce(Text.of([*product(*KINDS), ["once"]]), count=len(KINDS) + 2)
    assert [len({classes[word] for word in kind}) for kind in KINDS] == [1] * len(KINDS)
    assert len(set(classes.values())) == len(KINDS)
    assert "once" not in classes


def test_a_class_model_prefers_the_usual_order_of_words_that_it_never_saw():
    classes = {word: f"c{i}" for i, kind in enumerate(KINDS) for word in kind}
    model = class_model(Text.of([["the", "red", "cat", "runs"]]), classes)
    seen, usual, odd = (
        model.score(Text.of([text.split()])).sum()
        for text in ("the red cat runs", "a big owl naps", "a owl big naps")
    )
    assert seen == usual > odd


def test_the_users_tags_take_the_place_of_induced_classes(toy_model, tmp_path):
    examples, tagged = demo_examples("heldout")[:5], ["The|DET dog|NOUN", "a|DET cat|NOUN"]
    adapt(toy_model, examples, tmp_path / "new", recipe="factored", tagged_text=tagged)
    model = open_model(tmp_path / "new")[0][-1].part
    the, a, dog = model.word_ids(Text.of([["the", "a", "dog"]]).vocabulary)
    assert model.over_classes and the == a != dog
    with pytest.raises(InputError, match="but one is 'dog'"):
        adapt(toy_model, examples, tmp_path / "bad", recipe="factored", tagged_text=["a|DET dog"])
