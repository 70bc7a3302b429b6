import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedback.corrections.diff import difference
from feedback.models import Review
from feedback.rounds import quality_checks
from tests.site.factories import add_translated, begin, rate, send
from translation.models import Sentence, Translation


def raised(source, text, output="Some output of the usual length.", unknown=(), rating=3):
    spans = [[output.index(word), output.index(word) + len(word)] for word in unknown]
    review = Review(
        sentence=Sentence(text=source),
        translation=Translation(text=output, unknown=spans),
        intelligibility=5,
        accuracy=rating,
    )
    return [doubt.name for doubt in quality_checks.about(review, text)]


@pytest.mark.parametrize(
    ("source", "text", "names"),
    [
        ("Talo on iso.", "The house is big / large.", ["alternatives"]),
        ("Talo on iso.", "The house is big/large.", ["alternatives"]),
        ("Talo ja/tai auto.", "A house and/or a car.", []),
        ("Se kulkee 80 kilometriä tunnissa.", "It does 80 km/h.", []),
        ("Talo on iso.", "The house is big. (hard sentence)", ["comment"]),
        ("Talo (vanha) on iso.", "The (old) house is big.", []),
        ("Se maksoi 1 250,50 euroa klo 9.15.", "It cost 1,250.50 euros at 9:15.", []),
        ("Se maksoi 250 euroa.", "It cost 520 euros.", ["numbers"]),
        ("Se maksoi 250 euroa.", "It cost some euros.", ["numbers"]),
        ("Heitä oli 3.", "There were three.", []),
        ("Heitä oli 3.", "There were 4.", ["numbers"]),
        ("Heitä oli kaksikymmentä.", "There were 20.", []),
        ("Heitä oli 25.", "كانوا ٢٥.", []),
        ("Heitä oli " + "9" * 4990, "There were " + "8" * 4990, ["numbers"]),
        ("Hallitus kokoontui eilen pitkään.", "It met.", ["length"]),
        ("Hallitus kokoontui.", "The government met. " * 4, ["length"]),
        ("今日は雨です。", "It is raining today, all day long.", []),
        ("Hallitus kokoontui eilen.", "The government kokoontui yesterday.", ["leftovers"]),
        ("Kirjoita osoitteeseen posti@example.org.", "Write to posti@example.org.", []),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_is_asked_about_and_what_is_not(source, text, names):
    assert raised(source, text) == names


def test_an_untranslated_word_is_asked_about_but_a_name_is_not():
    source, output = "Eilen Virtanen näki ilveksen ja suon.", "Yesterday Virtanen saw a lynx, suon."
    unknown = ["Virtanen", "suon"]
    assert raised(source, "Virtanen saw a lynx and a suon.", output, unknown) == ["leftovers"]
    assert raised(source, "Virtanen saw a lynx and a bog.", output, unknown) == []


@pytest.mark.parametrize(("rating", "names"), [(3, ["unchanged"]), (4, [])])
def test_an_unchanged_text_is_asked_about_only_if_it_was_rated_poorly(rating, names):
    assert raised("Talo on iso.", "House is big.", "House is big.", rating=rating) == names


def test_a_new_doubt_is_raised_even_after_another_was_answered(logged_in, project, volunteer):
    add_translated(project, {"Talo on iso.": "House big."})
    review = rate(begin(project, volunteer))
    page = send(logged_in, review, "correction", "It is big (hm).", asked="alternatives").text
    assert ">It is big (hm).</textarea>" in page
    assert review.step == "correction"
    send(logged_in, review, "correction", "It is big (hm).", asked="comment")
    assert review.step == "done"


@given(*[st.text("ab .ä日\u0301", max_size=12)] * 2)
def test_a_difference_holds_all_of_both_texts(old, new):
    pieces = difference(old, new)
    for whole, other in ((old, "added"), (new, "removed")):
        joined = "".join(text for kind, text in pieces if kind != other)
        assert joined.replace(" ", "") == whole.replace(" ", "")
