"""Nothing is dropped, whatever the text and however the model fails."""

import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.neural import tiny
from translation.engine.neural import masking
from translation.engine.neural.search import Hypothesis
from translation.engine.neural.spelling import Speller
from translation.engine.neural.subwords import UNKNOWN
from translation.engine.neural.translator import NeuralTranslator

LITERALS = [
    *("{name}", "{{ count }}", "${user}", "%s", "%1$s", "%(n)d", "%.2f", "&nbsp;", "<br/>"),
    *(
        '<a href="x?a=1. B">',
        "https://example.org/a_b?q=1&r=%20",
        "www.example.org",
        "a.b@example.org",
    ),
    *("😀", "👨‍👩‍👧", "🇫🇮", "❤️", "Łódź", "Москва", "東", "m²", "~", "\\"),
]


@pytest.fixture(scope="module")
def translator(neural_model):
    return NeuralTranslator(neural_model)


@pytest.fixture
def scripted(neural_model):
    """Translate by a function from the masked text to the output, in place of the model."""

    def translate(text, model):
        own = NeuralTranslator(neural_model)
        encode = own.model.baseline.target.encode

        def search(texts, masked, search):
            outputs = [model(each.text, search) for each in masked]
            return [[] if o is None else [Hypothesis(0, encode(o)[1:-1])] for o in outputs]

        own._search = search
        return own.translate(text).text

    return translate


@pytest.mark.parametrize("literal", LITERALS)
def test_a_literal_passes_whole_and_the_words_beside_it_are_translated(translator, literal):
    output = translator.translate(f"Kissa syö nyt {literal}.").text
    assert output == f"The cat eats now {literal}."


@settings(max_examples=25)
@given(st.lists(st.sampled_from([*LITERALS, *tiny.ANIMALS, "X1", "[1]", ".", "nyt"]), max_size=9))
def test_no_literal_is_lost_or_doubled_in_text_that_the_model_cannot_handle(translator, words):
    output = translator.translate(" ".join(words)).text
    for literal in set(words) & {"{name}", "%s", "<br/>", "😀", "Łódź", "www.example.org"}:
        assert output.count(literal) == words.count(literal)
    assert bool(output) == bool(words)
    assert UNKNOWN not in output


def test_every_sentence_of_a_long_line_is_translated(translator):
    sources = [source for source, _ in tiny.pairs() * 2]
    targets = [output.text for output in translator.drafts(sources)]
    assert translator.translate(" ".join(sources)).text == " ".join(targets)
    assert targets[-1] == "The bear drinks alone."


@pytest.mark.parametrize("joint", [" ", ", ", ""])
def test_a_long_line_without_a_stop_keeps_its_end(scripted, joint):
    text = joint.join(f"w{number}" for number in range(2_000))
    assert scripted(text, lambda own, _: own[:500]).replace(" ", "") == text.replace(" ", "")


def test_a_sentence_does_not_depend_on_its_batch(translator):
    texts = [source for source, _ in tiny.pairs()[::9]] + ["Hirvi ui ja karhu odottaa."]
    assert translator.drafts(texts) == [translator.drafts([text])[0] for text in texts]


@pytest.mark.parametrize(
    "flawed", [None, "", "...", "cat", "the cat " * 9, "a Ω b c d e f g h i j k"]
)
def test_a_flawed_output_is_tried_again_with_another_search(scripted, flawed):
    good = "The cat sleeps, the dog eats, and the bird waits here alone."
    source = "Kissa nukkuu, koira syö, ja lintu odottaa täällä yksin."
    assert scripted(source, lambda _, search: flawed if search.allows_unknown else good) == good


def test_what_always_fails_whole_is_translated_in_parts(scripted):
    def model(text, _):
        return None if "," in text[:-1] else text.upper()

    assert scripted("kissa nukkuu, koira juo", model) == "KISSA NUKKUU, KOIRA JUO"
    assert scripted("kissa", lambda *_: None) == "kissa"


def test_a_model_that_drops_masks_has_the_text_between_them_translated(scripted):
    def model(text, _):
        return re.sub(r"X\d|\[\d\]", "", text).upper()

    assert scripted("hei <b>kissa</b>, ota %d. 😀", model) == "HEI <b>KISSA</b>, OTA %d. 😀"


def test_named_placeholders_may_move_but_tags_and_printfs_keep_their_order(scripted):
    def backwards(text, _):
        return " ".join(reversed(text.split()))

    assert scripted("{a} on {b}", backwards) == "{b} on {a}"
    assert re.fullmatch("%s.+%d.*", scripted("%s on %d", backwards))
    assert re.fullmatch(".*<b>.*</b>.*", scripted("<b>on</b>", backwards))


def test_a_repetition_in_the_source_is_no_loop(scripted):
    assert scripted("hei hei hei hei hei", lambda *_: "hi hi hi hi hi") == "hi hi hi hi hi"


@pytest.mark.parametrize("text", ["50% sale", "5 %: a < b", "100%sure", "No. 1", "a@b"])
def test_ordinary_text_is_not_masked(text):
    assert masking.mask(text, lambda _: True).text == text


def test_a_correction_gets_its_sources_masks():
    masked = masking.mask("{a} ja <b>{b}</b> X1", lambda _: True)
    assert masked.text == "X2 ja X3 X1"
    assert masked.hide_in("<b>{b}</b> and {a}s") == "X3 and X2 s"


def test_letters_that_the_model_lacks_are_filled_in_only_where_it_is_clear(translator):
    speller = Speller(translator.model.baseline.target, ["Łódź", "cœur"])

    def fill(text, likely=()):
        return speller.fill(
            text.replace("?", UNKNOWN), lambda own: [9 * (t in likely) for t in own]
        )

    assert fill("To ?d?, c?ur") == "To Łódź, cœur"
    assert fill("In ?sterreich.", ["In österreich"]) == "In Österreich."
    assert fill("In ?sterreich.", ["In österreich", "In ästerreich"]) is None
    assert fill("In x?q") is None


def test_beginnings_of_a_translation_are_scored_by_the_model(translator):
    cat, bear, short = translator._scores(
        "Kissa syö nyt.", ["The cat eats", "The bear eats", "The"]
    )
    assert short > cat > bear + 3


def test_translating_loads_neither_torch_nor_transformers(neural_model):
    program = (
        "import sys, pathlib; from translation.engine.neural import requirements, translator;"
        "translator.NeuralTranslator(pathlib.Path(sys.argv[1])).translate('Kissa');"
        "sys.exit(not requirements.has_gpu() and bool({'torch', 'transformers'} & {*sys.modules}))"
    )
    assert subprocess.run([sys.executable, "-c", program, neural_model]).returncode == 0
