import pytest
from django.utils.html import escape
from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from feedback.rounds import workflow
from tests.site.crowd import honestly, served, stock, work_through
from tests.site.factories import (
    REFERENCES,
    act,
    add_sentences,
    begin,
    correct,
    hold_out,
    make_volunteer,
    send,
)
from translation.engine.examples import Example
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.training.held_out import MINIMUM, TOP_UP_FROM, Split
from translation.training.training_set import Correction


def corrections(examples, **fields):
    return [Correction(n, example, **fields) for n, example in enumerate(examples)]


def test_volunteers_never_get_imported_held_out_sentences(project, baseline, volunteer, work):
    hold_out(project, REFERENCES)
    add_sentences(project, ["Yksi.", "Kaksi."])
    work()
    assert {correct(project, volunteer).sentence.held_out for _ in range(2)} == {False}
    assert workflow.start(project, volunteer, 10) is None


def test_a_held_out_sentence_bars_its_wording_its_translation_and_its_document(project, system):
    hold_out(project, REFERENCES, document="article 1")
    free = Example("Muu lause.", "x", document="article 2")
    barred = [
        Example("KOE 3!", "x"),
        Example("Koe kolme.", "this is test number 3"),
        Example("Naapuri.", "x", document="article 1"),
    ]
    assert [each.example for each in Split(system, corrections([*barred, free])).training] == [free]


def test_without_references_about_a_tenth_of_the_corrections_is_held_out(project, system):
    examples = [Example(f"Lause {n}.", f"{word} {n}") for n in range(1000) for word in "ab"]
    split = Split(system, corrections(examples))
    references = split.references()
    assert 70 <= len(references) <= 130
    assert {len(targets) for targets in references.values()} == {2}
    assert len(split.training) == 2 * (1000 - len(references))


def test_self_training_never_gets_a_sentence_that_will_be_held_out(project, system):
    texts = [f"Lause {n}." for n in range(200)]
    add_sentences(project, texts)
    early = set(Split(system, []).uncorrected())
    later = Split(system, corrections(Example(text, text) for text in texts)).references()
    assert later
    assert early == set(texts) - set(later)


def test_a_light_edit_of_the_systems_own_output_teaches_and_does_not_judge(project, system):
    def split(made_from, system_id=system.pk, weight=1):
        examples = [Example(f"Lause {n}.", f"The cat sat on mat {n}.", weight) for n in range(100)]
        return Split(system, corrections(examples, made_from=made_from, system_id=system_id))

    rewritten, light = split("Cat is sitting a rug."), split("the cat sat at mat")
    assert rewritten.references()
    assert light.references() == {}
    assert len(rewritten.training) < len(light.training) == 100
    assert split("the cat sat at mat", system.pk + 1).references()
    assert split("Cat is sitting a rug.", weight=0.3).references() == {}


examples = st.builds(
    lambda n, style, document: Example(style(f"Lause {n}"), f"{n} {document}", document=document),
    st.integers(0, 30),
    st.sampled_from([str, str.upper, "{}!".format]),
    st.one_of(st.just(""), st.integers(0, 30).map(str)),
)


@given(st.lists(examples, max_size=24), st.lists(examples, max_size=24))
@hypothesis_settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_what_is_held_out_stays_held_out_and_out_of_training(project, system, early, late):
    before, after = Split(system, corrections(early)), Split(system, corrections(early + late))
    assert before.references().keys() <= after.references().keys()
    tested = {source.lower().rstrip("!") for source in after.references()}
    assert tested.isdisjoint(each.example.source.lower().rstrip("!") for each in after.training)


@pytest.mark.parametrize("document", ["teksti.txt", "kirja.txt", "muu.txt", ""])
@pytest.mark.parametrize("count", [100, 300])
def test_most_corrections_teach_and_the_rest_check_whatever_their_document(system, document, count):
    examples = [Example(f"{document} {n}.", f"Text {n}.", document=document) for n in range(count)]
    split = Split(system, corrections(examples))
    assert MINIMUM <= len(split.references()) == count - len(split.training) <= count / 5


def test_a_held_out_file_of_the_same_name_does_not_bar_the_whole_project(project, system):
    hold_out(project, REFERENCES, document="teksti.txt")
    examples = [Example(f"Lause {n}.", f"Text {n}.", document="teksti.txt") for n in range(100)]
    assert len(Split(system, corrections(examples)).training) == 100


def test_light_edits_alone_lead_to_fresh_translations_and_so_to_a_check(
    project, system, baseline, engine, work
):
    stock(project, engine, work)
    people = [make_volunteer(f"v{n}") for n in range(10)]
    for _ in range(10):
        for person in people:
            work_through(project, person, count=1)
    work()
    fresh = project.reviews.filter(kind="afresh")
    version = system.versions.get(serving=True)
    assert version.verdict == "no_worse"
    assert MINIMUM <= version.held_out == fresh.count() <= 15
    assert set(version.learned) == set(project.reviews.filter(kind="").values_list("pk", flat=True))
    assert not fresh.exclude(intelligibility=None).exists()


@pytest.mark.parametrize("enough", ["imported", "rewritten"])
def test_nobody_translates_afresh_where_there_is_enough_to_check_with(
    project, baseline, engine, work, volunteer, enough
):
    stock(project, engine, work)
    if enough == "imported":
        hold_out(project, REFERENCES)
    write = honestly if enough == "imported" else lambda review: f"Quite other words {review.pk}."
    assert {each.kind for each in work_through(project, volunteer, write, count=60)} == {""}


def test_a_fresh_translation_shows_no_output_and_can_be_skipped_for_an_ordinary_sentence(
    project, baseline, engine, work, volunteer, logged_in
):
    stock(project, engine, work)
    work_through(project, volunteer, count=41)
    review = begin(project, volunteer)
    page = logged_in.get(f"/rounds/{review.round_id}/").text
    assert (review.kind, review.step) == ("afresh", "correction")
    assert escape(review.sentence.text) in page and "Thus" not in page
    assert "Already correct" not in page
    send(logged_in, review, "skip")
    assert begin(project, volunteer).kind == ""


def test_a_version_is_not_set_against_one_that_has_learned_the_test(
    project, system, baseline, engine, work
):
    pairs = [Entry(1, f"Lause {n}.", f"Sentence {n}.") for n in range(TOP_UP_FROM)]
    import_entries(project, pairs[:-1], role="corrections")
    engine.next_table = {each.source: each.target for each in pairs}  # it knows them by heart
    work()
    assert system.versions.get(serving=True).verdict == "unchecked"
    engine.next_table = {}
    import_entries(project, pairs[-1:], role="corrections")
    work()
    version = system.versions.filter(parent=None).latest("number")
    assert version.held_out == MINIMUM
    assert {row["version"] for row in version.comparisons} == {baseline.number}


def test_an_accepted_suggestion_comes_back_although_it_is_held_out_or_of_no_domain(
    project, system, baseline, engine, work, admin_client
):
    texts = {f"Lause numero {n} on tässä.": f"Here stands sentence {n}." for n in range(40)}
    for source, correction in texts.items():
        form = {"source": source, "correction": correction, "licence": "CC0 1.0"}
        admin_client.post("/api/projects/news/suggest/", form)
    act(admin_client, "feedback/suggestion", "accept", *project.suggestions.all())
    assert 0 < len(served(system, engine, work)) < len(texts)

    def translated(client, text, **options):
        return client.post("/api/translate/", {"text": text, **options}).json()

    text = "\n\n".join(texts)
    assert translated(admin_client, text)["text"] == "\n\n".join(texts.values())
    general = "\n\n".join(["Lause numero 0 on tässä.", *(f"Ωψ ζξ {n}." for n in range(9))])
    answer = translated(admin_client, general)
    assert answer["domain"] is None and answer["text"].startswith("Here stands sentence 0.")
    act(admin_client, "feedback/suggestion", "reject", *project.suggestions.all())
    assert "Here stands" not in translated(admin_client, text)["text"]
