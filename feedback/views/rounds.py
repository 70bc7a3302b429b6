"""A round has one address. GET shows the step that is due, and every answer is posted to it, so
a volunteer whose login has expired comes back to the same place."""

from typing import Any, cast

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from feedback import forms, learning, rounds
from feedback.models import Flag, Review, Round, Volunteer
from feedback.rounds import Outcome, Step
from feedback.scales import SCALES
from translation.models import Project

FLAG = "flag"
FORMS: dict[str, type[forms.ReviewForm]] = {
    Step.INTELLIGIBILITY: forms.RatingForm,
    Step.ACCURACY: forms.RatingForm,
    Step.CORRECTION: forms.CorrectionForm,
    FLAG: forms.FlagForm,
}


@login_required
def start(request: HttpRequest, slug: str) -> HttpResponse:
    project = get_object_or_404(Project, slug=slug)
    if request.method != "POST":  # back from logging in
        return redirect("home")
    form = forms.StartForm(request.POST)
    if not form.is_valid():
        raise BadRequest("no such size of round")
    try:
        round = rounds.start(project, cast(Volunteer, request.user), form.cleaned_data["size"])
    except rounds.ExcludedError:
        return _turned_away(request)
    if round is None:
        messages.info(
            request, _("There are no sentences for you just now. Please try again later.")
        )
        return redirect("home")
    return redirect("round", round.pk)


@login_required
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def round_page(request: HttpRequest, pk: int) -> HttpResponse:
    own_rounds = Round.objects.filter(volunteer=cast(Volunteer, request.user))
    round = get_object_or_404(own_rounds.select_related("project"), pk=pk)
    if request.method != "POST":
        return _page(request, round)
    step = request.POST.get("step", "")
    if step not in FORMS:
        raise BadRequest("no such step")
    form = FORMS[step](request.POST)
    if not form.is_valid():
        return _page(request, round, refused=form)
    try:
        _submit(request, round, step, form.cleaned_data)
    except Review.DoesNotExist as error:
        raise Http404 from error
    except rounds.ExcludedError:
        return _turned_away(request)
    return redirect("round", round.pk)


def _turned_away(request: HttpRequest) -> HttpResponse:
    messages.warning(request, _("A curator has stopped this account from reviewing."))
    return redirect("home")


def _submit(request: HttpRequest, round: Round, step: str, data: dict[str, Any]) -> None:
    if step == FLAG:
        if rounds.flag(round, data["review"], data["reason"], data["comment"]):
            messages.info(request, _("Thank you. A curator will look at that sentence."))
        return
    outcome, review = rounds.answer(
        round, data["review"], step, data["answer"], data["active_seconds"]
    )
    if outcome == Outcome.OUT_OF_TURN:
        messages.warning(request, _("That page was out of date, so its answer was not saved."))
    elif outcome == Outcome.LOCKED and step == Step.CORRECTION:
        messages.warning(request, _("You had already corrected that sentence, and that stands."))
    elif outcome == Outcome.LOCKED:
        notice = _("Your first rating, %(rating)d, stands: it was given before you saw more.")
        messages.warning(request, notice % {"rating": getattr(review, step)})


def _page(
    request: HttpRequest, round: Round, refused: forms.ReviewForm | None = None
) -> HttpResponse:
    review = rounds.current_review(round)
    if review is None:
        return _summary(request, round)
    context: dict[str, object] = {
        "project": round.project,
        "round": round,
        "review": review,
        "translation": review.translation,
        "source": None if review.step == Step.INTELLIGIBILITY else review.sentence.text,
        "scale": SCALES.get(review.step),
        "draft": review.translation.text,
        "reasons": Flag.Reason.choices,
        "max_comment": forms.MAX_COMMENT_CHARACTERS,
    }
    if refused is not None:
        context["errors"] = [error for errors in refused.errors.values() for error in errors]
        if refused.cleaned_data.get("review") == review.pk:
            context["draft"] = refused.data.get("answer", review.translation.text)
    status = 200 if refused is None else 400
    return render(request, f"feedback/steps/{review.step}.html", context, status=status)


def _summary(request: HttpRequest, round: Round) -> HttpResponse:
    reviews = round.reviews.filter(step=Step.DONE).select_related("sentence", "translation")
    context = {
        "project": round.project,
        "round": round,
        "reviews": reviews.order_by("pk"),
        "sizes": Round.SIZES,
        "learning": learning.status(round.project),
    }
    return render(request, "feedback/summary.html", context)
