"""Help with a correction, and what it costs in blindness."""

import socket
import subprocess
import sys

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.test import Client

from feedback.models import Review
from feedback.rounds import aids, workflow
from tests.conftest import ROOT
from tests.site.factories import add_translated, begin, correct, make_volunteer, rate
from translation.models import Sentence
from translation.moses.client import probe
from translation.systems import dictionary


def remaining(project, volunteer):
    """Every source that the pool would still give them."""
    sources = []
    while review := begin(project, volunteer):
        sources.append(review.sentence.text)
        workflow.skip(review.round, review.pk)
    return sources


@pytest.mark.parametrize("aid", ["word", "context", "similar"])
def test_aids_come_only_to_the_reviewer_and_after_both_ratings(logged_in, project, volunteer, aid):
    add_translated(project, 3)
    review = begin(project, volunteer)
    address = f"/reviews/{review.pk}/{aid}/"
    assert logged_in.get(address).status_code == 404
    rate(review)
    other = Client()
    other.force_login(make_volunteer("volunteer2"))
    assert (logged_in.get(address).status_code, other.get(address).status_code) == (200, 404)


def test_neighbours_are_never_given_later_and_held_out_ones_never_shown(
    logged_in, project, volunteer
):
    add_translated(project, 4)
    add_translated(project, {"Toinen tiedosto.": "Another.", "Sen toinen rivi.": "Its second."})
    Sentence.objects.filter(text="Lähde 00003.").update(held_out=True)
    page = logged_in.get(f"/reviews/{rate(begin(project, volunteer)).pk}/context/").text
    assert "<mark>Lähde 00001.</mark> Lähde 00002.</p>" in page
    assert "Lähde 00002." not in remaining(project, volunteer)


def test_neighbours_stay_within_their_document(project, volunteer):
    add_translated(project, 5)
    Sentence.objects.update(document="first")
    Sentence.objects.filter(position__gt=3).update(document="second")
    correct(project, volunteer)
    around = aids.neighbours(correct(project, volunteer))
    assert [[each.position for each in side] for side in around] == [[1], []]  # 3 is under way


def test_similar_corrections_leave_out_the_same_sentence_and_rejected_ones(
    logged_in, project, volunteer
):
    work = {
        "Juna lähtee asemalta kello viisi.": "The same sentence.",
        "Juna lähtee asemalta, kello viisi!": "The same but for punctuation.",
        "Juna lähtee asemalta kello kuusi.": "The train leaves at six.",
        "Juna lähtee asemalta kello yksi.": "Rejected nonsense.",
        "Omenat kypsyvät syyskuussa.": "Nothing like it.",
    }
    add_translated(project, dict.fromkeys(work, "Output."))
    other = make_volunteer("volunteer2")
    for text in work.values():
        correct(project, other, text)
    Review.objects.filter(correction="Rejected nonsense.").update(decision="rejected")
    page = logged_in.get(f"/reviews/{rate(begin(project, volunteer)).pk}/similar/").text
    assert [text for text in work.values() if text in page] == ["The train leaves at six."]
    assert set(work) - set(remaining(project, volunteer)) == {"Juna lähtee asemalta kello kuusi."}


def test_an_imported_dictionary_finds_inflected_words(project, command, tmp_path):
    (tmp_path / "words.fi").write_text("Talo\ntalo\ntalo\ntalous\n\n" + "x" * 201, encoding="utf-8")
    (tmp_path / "words.en").write_text("house\nfarm\nfarm\neconomy\nlost\ny", encoding="utf-8")
    for _ in range(2):
        report = command("import_dictionary", tmp_path / "words", "--project", "news")
    assert report.startswith("The dictionary has 3 entries. Left out 3 ")
    house, economy = ("talo", ["house", "farm"]), ("talous", ["economy"])
    found = [dictionary.look_up(project, word).entries for word in ("Talo", "talouden", "tal")]
    assert found == [[house], [house, economy], []]

    (tmp_path / "words.en").write_text("\n" * 6)
    with pytest.raises(CommandError, match="none of the 6 lines"):
        command("import_dictionary", tmp_path / "words", "--project", "news")
    assert project.dictionary.count() == 3


def test_the_projects_link_takes_any_word_and_only_web_addresses(project):
    project.dictionary_link = "https://example.org/w?q={word}"
    project.full_clean()
    assert dictionary.look_up(project, "yö&/#").link == "https://example.org/w?q=y%C3%B6%26%2F%23"
    project.dictionary_link = "javascript:alert('{word}')"
    with pytest.raises(ValidationError):
        project.full_clean()


def test_the_model_is_asked_too(project, baseline):
    assert dictionary.look_up(project, "talo").model == ["TALO"]


def test_the_dictionary_still_answers_while_the_decoder_is_down(
    logged_in, project, baseline, volunteer, settings
):
    dictionary.replace(project, [("talo", "house")])
    add_translated(project, 1)
    settings.ENGINE.probe = probe  # the real one
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        settings.MOSES_URL = f"http://127.0.0.1:{deaf.getsockname()[1]}/RPC2"
        page = logged_in.get(f"/reviews/{rate(begin(project, volunteer)).pk}/word/?word=talo").text
    assert "house" in page
    assert "cannot be asked just now" in page


def test_nothing_that_the_web_process_loads_brings_in_numba():
    program = (
        "import sys, django; django.setup(); import mtreview.urls, translation.moses.translator;"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program], cwd=ROOT).returncode == 0


def test_the_aids_say_beforehand_that_what_they_show_leaves_ones_rounds(
    project, volunteer, logged_in
):
    add_translated(project, 3)
    page = logged_in.get(f"/rounds/{rate(begin(project, volunteer)).round_id}/")
    assert "will not come up in your rounds" in page.text
