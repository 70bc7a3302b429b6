from hypothesis import HealthCheck, given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from feedback import rounds
from tests.site.factories import REFERENCES, add_sentences, correct, hold_out
from translation.engine.examples import Example
from translation.held_out import Split
from translation.lessons import Correction


def corrections(examples, **fields):
    return [Correction(n, example, **fields) for n, example in enumerate(examples)]


def test_volunteers_never_get_imported_held_out_sentences(project, baseline, volunteer, work):
    hold_out(project, REFERENCES)
    add_sentences(project, ["Yksi.", "Kaksi."])
    work()
    assert {correct(project, volunteer).sentence.held_out for _ in range(2)} == {False}
    assert rounds.start(project, volunteer, 10) is None


def test_a_held_out_sentence_bars_its_wording_its_translation_and_its_document(project):
    hold_out(project, REFERENCES, document="article 1")
    free = Example("Muu lause.", "x", document="article 2")
    barred = [
        Example("KOE 3!", "x"),
        Example("Koe kolme.", "this is test number 3"),
        Example("Naapuri.", "x", document="article 1"),
    ]
    assert [each.example for each in Split(project, corrections([*barred, free])).training] == [
        free
    ]


def test_without_references_about_a_tenth_of_the_corrections_is_held_out(project, system):
    examples = [Example(f"Lause {n}.", f"{word} {n}") for n in range(1000) for word in "ab"]
    split = Split(project, corrections(examples))
    references = split.references(system)
    assert 70 <= len(references) <= 130
    assert {len(targets) for targets in references.values()} == {2}
    assert len(split.training) == 2 * (1000 - len(references))


def test_self_training_never_gets_a_sentence_that_will_be_held_out(project, system):
    texts = [f"Lause {n}." for n in range(200)]
    add_sentences(project, texts)
    early = set(Split(project, []).uncorrected())
    later = Split(project, corrections(Example(text, text) for text in texts)).references(system)
    assert later
    assert early == set(texts) - set(later)


def test_a_light_edit_of_the_systems_own_output_neither_judges_nor_trains(project, system):
    def split(made_from, system_id=system.pk, weight=1):
        examples = [Example(f"Lause {n}.", f"The cat sat on mat {n}.", weight) for n in range(100)]
        return Split(project, corrections(examples, made_from=made_from, system_id=system_id))

    rewritten, light = split("Cat is sitting a rug."), split("the cat sat at mat")
    assert rewritten.references(system)
    assert light.references(system) == {}
    assert len(light.training) == len(rewritten.training) < 100
    assert split("the cat sat at mat", system.pk + 1).references(system)
    assert split("Cat is sitting a rug.", weight=0.3).references(system) == {}


examples = st.builds(
    lambda n, style, document: Example(style(f"Lause {n}"), f"{n} {document}", document=document),
    st.integers(0, 30),
    st.sampled_from([str, str.upper, "{}!".format]),
    st.one_of(st.just(""), st.integers(0, 30).map(str)),
)


@given(st.lists(examples, max_size=60), st.lists(examples, max_size=60))
@hypothesis_settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_what_is_held_out_stays_held_out_and_out_of_training(project, system, early, late):
    before, after = Split(project, corrections(early)), Split(project, corrections(early + late))
    assert before.references(system).keys() <= after.references(system).keys()
    tested = {source.lower().rstrip("!") for source in after.references(system)}
    assert tested.isdisjoint(each.example.source.lower().rstrip("!") for each in after.training)
