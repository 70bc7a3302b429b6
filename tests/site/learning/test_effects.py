"""Whether what is shown as someone's effect is theirs. tests/stack sees it on the real engine."""

import pytest

from feedback.learning import impact
from feedback.models import Review
from feedback.moderation import decisions
from tests.site.factories import REFERENCES, add_sentences, correct, hold_out, make_volunteer
from tests.site.rounds.test_aids import remaining
from tests.site.stand_in_engine import FakeEngine
from translation.models import Job

MOOSE, LYNX, SECRET = "Hirvi ui.", "Ilves ui.", "Hirvi on salaisuus."
MORE_MOOSE, MORE_LYNX = "Hirvi nukkuu.", "Ilves nukkuu ja ui."


@pytest.fixture
def teachers(project, baseline, engine, work, monkeypatch):
    """Two people, each of whom has taught the model a word."""

    def adapt(start, examples, out, **options):
        taught = {each.source.split()[0]: each.target.split()[0] for each in examples}
        engine.next_table = {
            text: " ".join(taught.get(word, word) for word in text.split())
            for text in (MOOSE, LYNX, SECRET, MORE_MOOSE, MORE_LYNX)
        }
        FakeEngine.adapt(engine, start, examples, out, **options)

    engine.adapt = adapt
    hold_out(project, REFERENCES | {SECRET: "It is a secret."})
    add_sentences(project, [MOOSE, "Täyte.", LYNX, "Toinen täyte.", MORE_MOOSE, MORE_LYNX])
    work()
    first, second = (make_volunteer(name, trusted=True) for name in ("first", "second"))
    correct(project, first, "Moose swims.")
    correct(project, second, "Lynx swims.")
    work()
    return first, second


def changes(project, volunteer):
    return [(c.source, c.before, c.after) for c in impact.report(project, volunteer).changes]


def test_each_is_shown_what_would_be_different_without_them(project, teachers, work, settings):
    folders = set(settings.MODELS_DIR.iterdir())
    assert all(impact.report(project, teacher).busy for teacher in teachers)
    work()
    first, second = teachers
    assert changes(project, first) == [
        (MORE_MOOSE, "Hirvi nukkuu.", "Moose nukkuu."),
        (MOOSE, "Hirvi ui.", "Moose ui."),
    ]
    assert [source for source, *_ in changes(project, second)] == [MORE_LYNX, LYNX]
    assert work() == []
    assert set(settings.MODELS_DIR.iterdir()) <= folders


def test_a_sentence_shown_as_an_effect_is_never_given_later(project, teachers, work, client):
    client.force_login(teachers[0])
    assert "data-refresh" in client.get("/profile/").text
    work()
    assert "<ins>Moose</ins> nukkuu." in client.get("/projects/news/effect/").text
    left = remaining(project, teachers[0])
    assert (MORE_MOOSE in left, MORE_LYNX in left) == (False, True)


def test_a_rejected_correction_has_no_effect_to_show(project, teachers, work):
    impact.report(project, teachers[0])
    work()
    decisions.decide(Review.objects.filter(volunteer=teachers[0]), "rejected")
    assert impact.report(project, teachers[0]) == impact.Report(0)


def test_a_failure_is_not_repeated_on_every_visit(project, teachers, engine, work):
    engine.while_adapting = lambda: 1 / 0
    impact.report(project, teachers[0])
    assert [job.state for job in work()] == [Job.State.FAILED]
    assert not impact.report(project, teachers[0]).busy
