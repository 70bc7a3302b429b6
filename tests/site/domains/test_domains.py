import csv
import io
from types import SimpleNamespace

import pytest

from feedback.accounts import roles
from tests.site.factories import REFERENCES, add_sentences, hold_out
from tests.site.translator_fixtures import adapted, add_domain, stand_in
from translation.domains import detection, domain_report
from translation.engine.adaptation import layer
from translation.engine.output import Output
from translation.models import Domain, Job
from translation.systems import raw_output
from translation.systems.services.backend import Service
from translation.versions import registry

FOOD = "Sipuli Voita Jauhot Kattila Pippuri Taikina Paistinpannu"
SEA = "Satama Peräsin Purjeet Ankkuri Kölivene Majakka Vastatuuli"


def described(work):
    before = Job.objects.filter(kind="domain").count()
    work()
    assert not Job.objects.filter(kind="domain", state="failed").exists()
    return Job.objects.filter(kind="domain").count() - before


def test_text_goes_to_its_domain_or_to_the_baseline(logged_in, baseline, work, monkeypatch):
    def domain(text):
        return logged_in.post("/api/translate/", {"text": text}).json()["domain"]

    machine = stand_in()
    add_domain("food", FOOD)
    sea = add_domain("sea", SEA)
    assert domain("Purjeet ja ankkuri ja majakka.") is None  # nothing is known yet
    described(work)
    adapted(sea.systems.get())
    assert domain("Kattila ja pippuri ja taikina.") == "food"
    assert domain("Purjeet ja ankkuri ja majakka.") == "sea"
    assert domain("Purjeet olivat eilen illalla aivan toisenlaiset kuin muistin.") is None
    assert [asked[:2] for asked in machine.asked[1:]] == [("food", 1), ("sea", 2), ("sea", 1)]
    sent = {"source": "Hyvää yötä.", "correction": "Good night.", "licence": "CC0 1.0"}
    logged_in.post("/api/projects/sea/suggest/", sent)
    assert domain("Hyvää yötä.") == "sea"


def test_the_job_runs_after_a_change_and_a_rest(project, baseline, work, django_assert_num_queries):
    assert described(work) == 1
    add_sentences(project, ["Uusi lause tähän."])
    assert described(work) == 0
    Domain.objects.update(rests_until=None)
    assert described(work) == 1
    assert Domain.objects.get().profile
    Domain.objects.update(rests_until=None)
    with django_assert_num_queries(1):
        detection.schedule()


def test_a_failing_job_is_not_repeated(baseline, work, monkeypatch):
    monkeypatch.setattr(domain_report, "measure", lambda *args: 1 / 0)
    work()
    Domain.objects.update(rests_until=None)
    work()
    assert Job.objects.filter(kind="domain").get().state == "failed"


def test_a_large_project_is_sampled_from_end_to_end(project, monkeypatch):
    monkeypatch.setattr(detection, "SAMPLE", 4)
    monkeypatch.setattr(detection, "RUNS", 2)
    add_sentences(project, [f"Tämä on lause {n}." for n in range(10)])
    assert [text[-2] for text in detection._own_text(project, [])] == list("0156")


@pytest.fixture
def asked(project, system, baseline, work, engine):
    """The report is made, with a version that is perfect and a baseline that copies."""
    asked = []

    def connect(model):
        def translate(text):
            asked.extend({text} & REFERENCES.keys())
            perfect = model.name == "adapted" and text in REFERENCES
            return Output(REFERENCES[text], []) if perfect else Output(text, [(0, 3)])

        return SimpleNamespace(translate=translate, draft=translate)

    engine.connect = connect
    hold_out(project, REFERENCES)
    work()
    adapted(system)
    Domain.objects.update(rests_until=None)
    described(work)
    return asked


def test_the_report_is_for_members_as_page_api_and_csv(asked, logged_in, project, volunteer):
    asked.clear()
    assert logged_in.get("/api/domains/").json() == []
    assert {logged_in.get(page).status_code for page in ("/domains/", "/domains.csv")} == {404}
    project.name = "=News"
    project.save()
    roles.grant(project, volunteer, "researcher")
    (row,) = logged_in.get("/api/domains/").json()
    assert (row["bleu"], row["baseline_bleu"] < 30, "tok:13a" in row["signature"]) == (
        100,
        True,
        True,
    )
    assert (row["in_domain"], row["out_of_domain"], row["test_sentences"]) == (1, 10, 10)
    assert (row["untranslated"], row["baseline_untranslated"]) == (0, 10)
    assert "100.00 (" in logged_in.get("/domains/").text
    (line,) = csv.DictReader(io.StringIO(logged_in.get("/domains.csv").content.decode("utf-8-sig")))
    assert (line["Domain"], line["Languages"], line["BLEU"]) == ("'=News", "fi-en", "100.0")
    assert not asked


def test_the_same_version_and_sentences_are_measured_once(asked, project, work):
    asked.clear()
    Domain.objects.update(rests_until=None, stamp="")
    assert (described(work), asked) == (1, [])


def test_an_outside_system_is_scored_on_what_it_has_already_translated(project, work, monkeypatch):
    monkeypatch.setattr(Service, "ask", None)
    hold_out(project, REFERENCES | {"Ostamaton.": "Not bought."})
    system = project.systems.create(name="paid", kind="chat", paused=True)
    with registry.new_folder(system) as folder:
        layer.start(project.langs, folder)
    version = registry.record(system, folder, verdict="baseline")
    registry.make_current(version)
    registry.promote(version)
    for source, target in REFERENCES.items():
        raw_output.keep(system, source, target)
    described(work)
    row = Domain.objects.get(system=system)
    assert (row.bleu, row.test_sentences, row.untranslated) == (100, len(REFERENCES), None)
