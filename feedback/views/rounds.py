"""A round has one address. GET shows the step that is due, and every answer is posted to it, so
a volunteer whose login has expired comes back to the same place."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import BadRequest
from django.db.models import Sum
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from feedback import standing, steps
from feedback.accounts import signup
from feedback.models import HAS_CORRECTION, Flag, Review, Round
from feedback.rounds import forms, workflow
from feedback.rounds.workflow import Outcome, Result
from feedback.steps.base import Measured, ReviewForm, StepType
from feedback.steps.correction import CORRECTION
from feedback.views import projects, visitor
from translation.models import Project, Sentence

FLAG, SKIP = "flag", "skip"
FORMS: dict[str, type[ReviewForm]] = {
    **{name: step.form for name, step in steps.STEPS.items()},
    FLAG: forms.FlagForm,
    SKIP: ReviewForm,
}
_REASONS = Flag.Reason.choices
_RESCUED = "rescued"  # in the session: a review's id, and a correction that came without a login


@login_required
def start(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    if request.method != "POST":  # back from logging in
        return redirect("home")
    form = forms.StartForm(request.POST)
    if not form.is_valid():
        raise BadRequest("no such size of round")
    volunteer = visitor.volunteer(request)
    if request.POST.get("licence") == settings.LICENCE:
        signup.record_consent(volunteer)
    try:
        round = workflow.start(project, volunteer, form.cleaned_data["size"])
    except workflow.ExcludedError:
        return _turned_away(request)
    if round is None:
        messages.info(
            request, _("There are no sentences for you just now. Please try again later.")
        )
        return redirect("home")
    return redirect("round", round.pk)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def round_page(request: HttpRequest, pk: int) -> HttpResponse:
    if not request.user.is_authenticated:
        return _to_login(request)
    round = workflow.find(request.user.pk, pk)
    if round is None:
        raise Http404
    try:
        return _submit(request, round) if request.method == "POST" else _page(request, round)
    except Review.DoesNotExist as error:
        raise Http404 from error
    except workflow.ExcludedError:
        return _turned_away(request)


def _to_login(request: HttpRequest) -> HttpResponse:
    """Redirect to the log-in, keeping any correction in the session, as a browser may not."""
    form = CORRECTION.form(request.POST)
    if request.POST.get("step") == CORRECTION.name and form.is_valid():
        request.session[_RESCUED] = [form.cleaned_data["review"], form.cleaned_data["answer"]]
    return redirect_to_login(request.path)


def _turned_away(request: HttpRequest) -> HttpResponse:
    messages.warning(request, _("A curator has stopped this account from reviewing."))
    return redirect("home")


def _submit(request: HttpRequest, round: Round) -> HttpResponse:
    sent = request.POST.dict()
    step = sent.get("step", "")
    if step not in FORMS:
        raise BadRequest("no such step")
    if "unchanged" in sent:  # the "already correct" button
        sent["answer"] = sent["unchanged"]
    form = FORMS[step](sent)
    if not form.is_valid():
        errors = [error for errors in form.errors.values() for error in errors]
        return _page(request, round, sent=form, status=400, errors=errors)

    data, due = form.cleaned_data, None
    if step == SKIP:
        workflow.skip(round, data["review"])
    elif step == FLAG:
        if workflow.flag(round, data["review"], data["reason"], data["comment"]):
            messages.info(request, _("Thank you. A curator will look at that sentence."))
    else:
        measured = Measured(data["active_seconds"], data["uncovered"])
        asked = data.get("asked", "").split()
        result = workflow.answer(round, data["review"], step, data["answer"], measured, asked)
        if result.failed_checks:
            return _page(request, round, result.due, form, failed_checks=result.failed_checks)
        _explain(request, steps.STEPS[step], result)
        due = result.due
    if visitor.wants_fragment(request):
        return _page(request, round, due)
    return redirect("round", round.pk)


def _explain(request: HttpRequest, step: StepType, result: Result) -> None:
    outcome, review = result.outcome, result.review
    if outcome == Outcome.RETIRED:
        messages.warning(request, _("That sentence has been taken out. Here is another."))
    elif outcome == Outcome.OUT_OF_TURN:
        messages.warning(request, _("That page was out of date, so its answer was not saved."))
    elif outcome == Outcome.LOCKED:
        messages.warning(request, step.already_answered % {"rating": step.answer(review)})
    elif (
        outcome == Outcome.STORED
        and review.step == Review.Step.CHECKED
        and (item := review.check_item)
    ):
        if item.passed_by(review):
            notice = _("That was a check, and your ratings were close to the known ones.")
        else:
            notice = _("That was a check. Its known ratings are %(first)d and %(second)d.")
        messages.info(request, notice % dict(zip(("first", "second"), item.ratings, strict=True)))


def _page(
    request: HttpRequest,
    round: Round,
    review: Review | None = None,
    sent: ReviewForm | None = None,
    status: int = 200,
    **context: Any,
) -> HttpResponse:
    review = review or workflow.current_review(round)
    if review is None:
        return _summary(request, round)
    due = steps.due(review)
    position = {"number": round.corrected + 1, "size": round.size}
    context |= {
        "round": round,
        "position": _("Sentence %(number)s of %(size)s") % position,
        "review": review,
        "translation": workflow.as_shown(review),
        "protocol": steps.protocol(round.project),
        "step": review.step,
        "due": due,
        "source_language": round.project.source_language,
        "target_language": round.project.target_language,
        "source": review.sentence.text if due.shows_source else None,
        "draft": _draft(request, review, sent),
        # Names the step in the browser's storage, which outlives databases and their ids.
        "key": f"{review.pk}/{review.step}/{review.step_started_at.timestamp()}",
        "reasons": _REASONS,
        "max_comment": forms.MAX_COMMENT_CHARACTERS,
    }
    return render(request, "feedback/round.html", context, status=status)


def _draft(request: HttpRequest, review: Review, sent: ReviewForm | None) -> str:
    if sent is not None and sent.cleaned_data.get("review") == review.pk:
        return str(sent.data.get("answer", review.output))
    review_id, text = request.session.pop(_RESCUED, (None, ""))
    return str(text) if review_id == review.pk else review.output


def _summary(request: HttpRequest, round: Round) -> HttpResponse:
    done = round.reviews.filter(HAS_CORRECTION, sentence__status=Sentence.Status.ACTIVE)
    reviews = done.select_related("sentence", "translation")
    context = {
        **projects.progress(request, round.project),
        "round": round,
        "has_standing": standing.of(round.project_id, round.volunteer_id).has_standing,
        "reviews": reviews.order_by("pk"),
        "total": round.project.scores.aggregate(total=Sum("points", default=0))["total"],
        "sizes": Round.SIZES,
        "licence": settings.LICENCE,
    }
    return render(request, "feedback/summary.html", context)
