"""Whatever volunteers and curators do and undo, all that is derived agrees with the rows.

What is expected is worked out here in plain Python, from the rows alone.
"""

import random
from collections import Counter
from contextlib import suppress

import pytest
from django.db.models import Q

from feedback.accounts import personal_data, roles
from feedback.exports.corpus import Export
from feedback.exports.options import ExportForm
from feedback.models import Flag, Participant, Review, Suggestion, Volunteer, Vote
from feedback.moderation import decisions, trials, votes
from feedback.rounds import workflow
from feedback.translator import suggestions
from tests.site import crowd
from tests.site.factories import REFERENCES, begin, hold_out, make_volunteer, rate
from translation.engine.memory.index import prevailing
from translation.errors import InputError
from translation.formats.entries import Entry
from translation.imports.importer import import_entries
from translation.jobs import lifecycle
from translation.models import Job, Reference, Translation
from translation.projects import curation
from translation.versions import registry

pytestmark = pytest.mark.slow

STEPS = 70
TRUTHS = dict(list(crowd.TRUTHS.items())[:16])


class Site:
    """Each method that begins with `do_` is something that a person can do."""

    def __init__(self, project, rng):
        self.project, self.system, self.rng = project, project.systems.get(), rng
        self.number = 0
        for stranger in (False, False, False, True, True):
            self.do_sign_up(stranger)

    def one(self, rows):
        """A query for one of them at random, or for none."""
        ids = sorted(rows.values_list("pk", flat=True))
        return rows.model.objects.filter(pk=self.rng.choice(ids) if ids else 0)

    def person(self):
        return self.one(Volunteer.objects.filter(is_active=True)).get()

    def sentence(self):
        return self.one(self.project.sentences.filter(held_out=False))

    def fresh(self, text):
        self.number += 1
        return f"{text} {self.number}"

    def do_sign_up(self, stranger=True):
        make_volunteer(self.fresh("person").replace(" ", ""), stranger=stranger, licence="CC0 1.0")

    def do_correct(self):
        person = self.person()
        for _ in range(self.rng.choice([1, 2, 6])):
            if review := begin(self.project, person):
                text = self.fresh(TRUTHS.get(review.sentence.text, "Reworded"))
                workflow.answer(rate(review).round, review.pk, "correction", text)

    def do_skip(self):
        if review := begin(self.project, self.person()):
            workflow.skip(review.round, review.pk)

    def do_flag(self):
        if review := self.one(Review.objects.filter(volunteer__is_active=True)).first():
            workflow.flag(review.round, review.pk, "other", "")

    def do_vote(self):
        voter = self.person()
        for review in votes.shown_to(voter, [each.pk for each in self.one(Review.objects.all())]):
            votes.cast(voter, review, self.rng.choice([1, 1, -1, 0]))

    def do_suggest(self):
        source = self.rng.choice([self.sentence().get().text, "Oma lause."])
        suggestions.suggest(self.person(), self.project, source, self.fresh("Suggested"))

    def do_leave(self):
        personal_data.delete(self.person(), with_work=self.rng.random() < 0.5)
        self.do_sign_up(self.rng.random() < 0.5)

    def do_decide(self):
        decision = self.rng.choice(["accepted", "rejected", "", ""])
        reviews = Review.objects.filter(step="done")
        decisions.decide(self.one(reviews if decision else reviews.exclude(decision="")), decision)
        decisions.decide_suggestions(self.one(Suggestion.objects.all()), decision)

    def do_edit(self):
        for review in self.one(Review.objects.filter(step="done")):
            decisions.edit(review, self.fresh("Edited"))

    def do_judge_a_person(self):
        change = self.rng.choice([decisions.set_trusted, decisions.set_excluded])
        reach = self.rng.choice([None, [self.project.pk]])
        change(self.one(Volunteer.objects.all()), True, reach)

    def do_undo_that(self):
        change = self.rng.choice([decisions.set_trusted, *[decisions.set_excluded] * 2])
        change(Volunteer.objects.all(), False, self.rng.choice([None, None, [self.project.pk]]))

    def do_give_a_role(self):
        roles.grant(self.project, self.person(), "researcher")

    def do_settle_a_flag(self):
        self.rng.choice([decisions.uphold, decisions.dismiss])(self.one(Flag.objects.all()))

    def do_retire(self):
        curation.retire(self.sentence())

    def do_restore(self):
        curation.restore(self.one(self.project.sentences.filter(status="retired")))

    def do_reword(self):
        sentence = self.sentence().get()
        sentence.text = self.fresh("Toisin sanoen")
        curation.save_sentence(sentence)

    def do_delete(self):
        curation.delete_sentences(
            self.one(self.project.sentences.filter(reviews=None, held_out=False))
        )

    def do_import(self):
        entry = Entry(1, self.fresh("Tuotu"), self.fresh("Imported"))
        import_entries(self.project, [entry], role="corrections")

    def do_retrain(self):
        lifecycle.request(self.system, Job.Kind.RETRAIN)

    def do_roll_back(self):
        registry.roll_back(self.system)


class Expected:
    def __init__(self, project):
        self.project = project
        self.own = {each.volunteer_id: each for each in Participant.objects.all()}
        self.reviews = list(Review.objects.select_related("sentence", "volunteer"))
        self.earning = [
            each
            for each in self.reviews
            if each.step == "done"
            and each.decision != "rejected"
            and not self.excluded(each.volunteer)
        ]
        self.points = Counter(each.volunteer_id for each in self.earning)
        flags = Flag.objects.filter(state="open").select_related("volunteer")
        # Nobody here flags often enough to stop counting.
        self.flags = Counter(each.sentence_id for each in flags if self.heard(each.volunteer))

    def of(self, person):
        return self.own.get(person.pk, Participant())

    def excluded(self, person):
        return person.excluded or self.of(person).excluded

    def trusts(self, person):
        return person.trusted or self.of(person).trusted

    def vouched_for(self, person):
        return not person.stranger or self.trusts(person) or self.of(person).had_role

    def has_standing(self, person):
        return self.vouched_for(person) or self.of(person).trial == "passed"

    def heard(self, person):
        return self.has_standing(person) and not self.excluded(person)

    def trusted(self, work):
        return work.decision == "accepted" or self.trusts(work.volunteer)

    def live_work(self):
        """Each review and suggestion that nobody has set aside, with its sentence and source."""
        for review in self.earning:
            yield review, review.sentence, review.sentence.text
        for each in Suggestion.objects.select_related("volunteer").exclude(decision="rejected"):
            if not self.excluded(each.volunteer) and (each.decision or not each.replaced):
                yield each, self.project.sentences.filter(text=each.source).first(), each.source

    def corrections(self):
        """Each that counts: its pair, whether it is trusted, and whether it may teach."""
        for work, sentence, source in self.live_work():
            flagged = sentence and self.flags[sentence.pk] and not self.trusted(work)
            spoilt = getattr(work, "passed", None) is False and not (
                work.independent or work.decision
            )
            if not (flagged or spoilt) and (sentence is None or sentence.status == "active"):
                yield (source, work.correction), self.trusted(work), self.teaches(work)
        for each in Reference.objects.filter(is_correction=True, sentence__status="active"):
            if not self.flags[each.sentence_id]:
                yield (each.sentence.text, each.text), False, True

    def teaches(self, work):
        cast = Vote.objects.filter(review=work) if isinstance(work, Review) else []
        net = sum(
            vote.value
            for vote in cast
            if self.heard(vote.voter) and (self.points[vote.voter_id] or self.trusts(vote.voter))
        )
        earned = self.has_standing(work.volunteer) and net > -2
        return self.trusted(work) or self.vouched_for(work.volunteer) or earned or net > 0

    def claims(self):
        def failed(person):
            return self.of(person).trial == "failed" and not self.vouched_for(person)

        holding = [each for each in self.earning if not failed(each.volunteer)]
        holding += [each for each in self.reviews if each.claim_expires_at]
        return Counter(each.translation_id for each in holding)


def check(project, examples, retrained):
    expected = Expected(project)
    counting = list(expected.corrections())

    served = Counter(example[:2] for example in examples)
    may_teach = Counter(pair for pair, _, teaches in counting if teaches)
    must_teach = Counter(pair for pair, trusted, _ in counting if trusted)
    assert (may_teach if retrained else must_teach) <= served <= may_teach
    winners = dict(example[:2] for example in prevailing(examples))
    assert all((source, winners[source]) in must_teach for source, _ in must_teach)

    form = ExportForm({"format": "jsonl"})
    assert form.is_valid()
    with Export(project, form) as export:
        assert Counter(row[:2] for row in export.splits[""]) == Counter(c[0] for c in counting)

    assert dict(project.scores.values_list("volunteer", "points")) == expected.points

    claims = expected.claims()
    translations = list(Translation.objects.select_related("sentence"))
    for each in translations:
        assert (each.claims, each.covered) == (claims[each.pk], claims[each.pk] > 0)
        assert each.in_pool == (each.sentence.status == "active")
    active = project.sentences.filter(status="active", held_out=False)
    assert {each.sentence for each in translations if each.in_pool} == set(active)

    protected = {sentence for work, sentence, _ in expected.live_work() if expected.trusted(work)}
    for each in project.sentences.filter(
        Q(status="active") | Q(status_reason=curation.OVERFLAGGED)
    ):
        due = expected.flags[each.pk] >= project.flags_to_retire and each not in protected
        assert (each.status == "retired") == (due and each.status_reason != curation.RESTORED)
    for each in active:
        assert active.filter(pk__in=curation.wordings(each.pk)).count() == 1
    for person in Volunteer.objects.filter(stranger=True):
        assert expected.of(person).trial == trials.outcome(project.pk, person.pk)


@pytest.mark.parametrize("seed", range(2))
def test_the_model_the_export_the_scores_and_the_pool_agree_with_the_rows(
    project, system, baseline, engine, work, seed, monkeypatch
):
    monkeypatch.setattr("feedback.moderation.flags.FREE", STEPS)
    monkeypatch.setattr(
        "translation.training.validation.compare", lambda *texts: {}
    )  # so all are promoted
    random.seed(seed)
    project.flags_to_retire = 2
    project.save()
    hold_out(project, REFERENCES)
    crowd.stock(project, engine, work, TRUTHS)
    site = Site(project, random.Random(seed))
    deeds = [name for name in vars(Site) if name.startswith("do_")]
    deeds += ["do_correct"] * 4 + ["do_flag", "do_vote", "do_decide"] * 2
    for _ in range(STEPS):
        deed = site.rng.choice(deeds)
        print(deed)  # pytest shows these if the test fails
        with suppress(InputError, workflow.ExcludedError):
            getattr(site, deed)()
        check(project, crowd.served(system, engine, work), retrained=deed == "do_retrain")
    assert not Job.objects.filter(state="failed").exists()
