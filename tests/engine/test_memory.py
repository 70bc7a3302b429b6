import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from translation.engine.examples import Example
from translation.engine.memory.hybrid import Memory, Thresholds
from translation.engine.memory.index import Index
from translation.engine.memory.lin_ebmt import LinEbmt
from translation.engine.memory.thresholds import Trial, choose_thresholds
from translation.engine.memory.tokens import keys
from translation.engine.output import Output


def memory_of(*examples, **thresholds):
    return Memory(Index.of(examples), "en", True, Thresholds(**thresholds))


def saying(text, *unknown):
    spans = [(text.index(word), text.index(word) + len(word)) for word in unknown]
    return lambda source: Output(text, spans)


def test_an_exact_match_comes_back_as_written_without_asking_the_system():
    memory = memory_of(Example("Hyvää päivää!", "“good DAY” — to you"))
    output = memory.translate(" Hyva\u0308a\u0308  päivää!", lambda text: 1 / 0)
    assert output == ("“good DAY” — to you", [], "correction")


@pytest.mark.parametrize(
    ("rivals", "winner"),
    [
        ([("A", 1, 0), ("B", 1, 0)], "B"),
        ([("A", 1.4, 0), ("B", 1, 0)], "A"),
        ([("A", 1, 1), ("B", 1.4, 0)], "A"),
        ([("A", 1, 0), ("A", 1, 0), ("B", 1.9, 0)], "A"),
        ([("A", 1, -1)], "system"),
        ([("A", 0.2, 0)], "system"),
    ],
)
def test_votes_and_reputation_decide_between_corrections(rivals, winner):
    memory = memory_of(*(Example("Moi", text, weight, votes=n) for text, weight, n in rivals))
    assert memory.translate("Moi", saying("system")).text == winner


def test_a_synthetic_pair_is_never_returned():
    memory = memory_of(Example("Moi", "Hi", synthetic=True))
    assert memory.translate("Moi", saying("system")).text == "system"


@pytest.mark.parametrize(
    ("source", "target", "text", "draft", "expected"),
    [
        ("Se maksaa 20 euroa.", "It's €20.", "Se maksaa 35 euroa.", "x", "It's €35."),
        ("Kasvu oli 3,5 %.", "Up 3.5%.", "Kasvu oli 12,25 %.", "x", "Up 12.25%."),
        ("Heitä on 10 000.", "10,000 came.", "Heitä on 2 500 000.", "x", "2,500,000 came."),
        ("Kasvu oli 3 %.", "Up 3%.", "Kasvu oli 3,5 %.", "Grew 3.5%.", "Up 3.5%."),
        ("2 voitti 3.", "3 lost to 2.", "3 voitti 2.", "x", "2 lost to 3."),
        ("Hän oli 3. nyt.", "She was 3rd.", "Hän oli 22. nyt.", "x", "She was 22nd."),
        ("Hän oli 3. nyt.", "She was 3rd.", "Hän oli 112. nyt.", "x", "She was 112th."),
        ("Soita nyt, Anna.", "Anna, call!", "Soita nyt, Pekka.", "Ring Pekka.", "Pekka, call!"),
        ("Avaa www.a.fi nyt", "See www.a.fi", "Avaa www.b.fi nyt", "x", "See www.b.fi"),
        ("共有3个人。", "There are 3.", "共有12个人。", "x", "There are 12."),
    ],
)
def test_numbers_names_and_addresses_are_swapped(source, target, text, draft, expected):
    output = memory_of(Example(source, target)).translate(text, saying(draft))
    assert output == (expected, [], "repaired")


@pytest.mark.parametrize(
    ("source", "target", "text"),
    [
        ("Tuli 3 miestä.", "Three men came.", "Tuli 4 miestä."),
        ("Tuli 3 tai 3.", "3 or 3 came.", "Tuli 3 tai 4."),
        ("Alkaa klo 18.30.", "From 6:30 pm.", "Alkaa klo 19.30."),
        ("Kestää 2 päivän ajan.", "For 2 days.", "Kestää 1 päivän ajan."),
        ("Voittaja on Nokia.", "Nokia wins.", "Voittaja on Ruotsi."),
        ("Hän tulee nyt 3 kertaa.", "She comes 3 times.", "Hän ei tule nyt 4 kertaa."),
    ],
)
def test_what_cannot_be_accounted_for_goes_to_the_system(source, target, text):
    output = memory_of(Example(source, target)).translate(text, saying("Sweden did."))
    assert output == ("Sweden did.", [], "decoder")


RED = Example(
    "Ole hyvä ja paina punaista nappia nyt.",
    "Now press the red button, please.",
    draft="Be good and press the red button now.",
)


def test_a_changed_phrase_is_merged_and_its_unknown_words_stay_marked():
    system = saying("Be good and press the very violettia button now.", "violettia")
    example = RED._replace(target="Please press the red button now.")
    output = memory_of(example).translate("Ole hyvä ja paina violettia nappia nyt.", system)
    assert output == ("Please press the very violettia button now.", [(22, 31)], "repaired")


@pytest.mark.parametrize(
    ("text", "draft"),
    [
        ("Ole hyvä ja paina punaista nappia pian.", "Be good and press the red button soon."),
        ("Ole hyvä älä paina punaista nappia nyt.", RED.draft),
    ],
)
def test_no_merge_where_the_person_rewrote_the_place_or_the_system_missed_the_change(text, draft):
    assert memory_of(RED).translate(text, saying(draft)) == (draft, [], "decoder")


sentences = st.lists(st.sampled_from([*"abcdef", "7", "8", "."]), min_size=1, max_size=7).map(
    " ".join
)


@given(st.lists(sentences, max_size=30), sentences)
def test_the_index_finds_what_a_full_scan_finds(sources, text):
    similarities = [Levenshtein.normalized_similarity(keys(text), keys(own)) for own in sources]
    index = Index.of(Example(source, "x") for source in sources)
    best = [match.similarity for match in index.similar(text, 1, 0.5)]
    assert best == sorted(value for value in similarities if value >= 0.5)[-1:]
    assert (index.exact(text) is not None) == (text in sources)


def lin_ebmt_of(aligned):
    index = Index.of(Example(*pair) for pair in aligned)
    links = [aligned[example[:2]] for example in index]
    return LinEbmt.of(index, np.concatenate(links), np.cumsum([0, *map(len, links)]))


def test_lin_ebmt_orders_fragments_by_the_bigrams_of_the_examples():
    ebmt = lin_ebmt_of(
        {
            ("Je vois le chat .", "I see the cat."): [0, 1, 2, 3, 4],
            ("Un vin noir", "A black wine"): [0, 2, 1],
            ("Son matou sombre", "His black cat"): [0, 2, 1],
        }
    )
    output = ebmt.translate("Un chat noir dort 7.", "en")
    assert output == ("A black cat dort 7.", [(12, 16)], "examples")


@pytest.mark.parametrize(("human", "threshold"), [(True, 0.5), (False, None)])
def test_the_threshold_follows_held_out_sentences(human, threshold):
    def example(word, polite):
        draft = f"Hey you there press {word} button"
        target = draft.replace("Hey you there", "Kindly") if polite else draft
        return Example(f"paina {word} nappia{'' if human else ' nyt'}", target, draft=draft)

    held_out = [example(word, human) for word in ("aa", "bb", "cc", "dd", "ee", "ff")]
    drafts = {each.source: Output(each.draft, []) for each in held_out}
    memory = memory_of(example("red", True))
    chosen = choose_thresholds([Trial(memory, drafts.get, held_out)])
    assert (chosen.merge and 0.5) == threshold
    hybrid = replace(memory, thresholds=chosen)
    assert all(hybrid.translate(e.source, drafts.get).text == e.target for e in held_out)


def test_the_hybrid_runs_without_numba():
    code = "import sys, translation.moses.translator; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_lin_ebmt_without_an_example_keeps_the_alignments_of_the_rest():
    pairs = {("a b", "B A"): [1, 0], ("c", "C C C"): [0, 0, 0], ("d e", "D E"): [0, 1]}
    rest = lin_ebmt_of(pairs).without(["c"])
    assert [rest.translate(text, "en").text for text in "abcde"] == [*"ABcDE"]
