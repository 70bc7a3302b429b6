"""Other people's corrections, votes on them, and comments for the curators."""

import re
from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import BadRequest
from django.core.paginator import Paginator
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from feedback import standing
from feedback.corrections import leaderboard
from feedback.models import HAS_CORRECTION, Review, Volunteer
from feedback.moderation import votes
from feedback.rounds import forms
from feedback.throttling import rate_limits
from feedback.views import postponed, visitor
from translation.models import Project

PAGE = 10
MOST_PASSED = 200  # ids in the ballot's address, whose length servers limit
REPEAT = timedelta(days=1)  # within which the same comment is the one already stored
_IDS = re.compile(r"[0-9]{1,18}")


@login_required  # or the site could not know who has seen these sources
@require_safe
@never_cache
def corrections(request: HttpRequest, slug: str, pk: int) -> HttpResponse:
    project, viewer = get_object_or_404(Project, slug=slug), visitor.volunteer(request)
    author = get_object_or_404(Volunteer, pk=pk)
    if author != viewer and not (author.shows_corrections and leaderboard.is_leader(project, pk)):
        raise Http404
    # Every correction that earns a point has a place, so that the list agrees with the score.
    earning = project.reviews.filter(standing.earning(), HAS_CORRECTION, volunteer=author)
    ids = earning.order_by("-finished_at").values_list("pk", flat=True)
    page = Paginator(ids, PAGE).get_page(request.GET.get("page"))
    usable = set(
        votes.by_author(project, author).filter(pk__in=list(page)).values_list("pk", flat=True)
    )
    reviews = votes.shown_to(viewer, [each for each in page if author == viewer or each in usable])
    context = {
        "author": author,
        "page": page,
        "paused": {review.pk for review in reviews} - usable,
        "withheld": len(page) - len(reviews),
    }
    return render(request, "feedback/corrections.html", context | _list(project, viewer, reviews))


@login_required
@require_safe
@never_cache
def ballot(request: HttpRequest, slug: str) -> HttpResponse:
    project, voter = get_object_or_404(Project, slug=slug), visitor.volunteer(request)
    passed = [int(each) for each in _IDS.findall(request.GET.get("passed", ""))][-MOST_PASSED:]
    reviews = votes.ballot(project, voter, passed)
    passed += [review.pk for review in reviews]
    context = {"passed": "-".join(map(str, passed[-MOST_PASSED:]))}
    return render(request, "feedback/ballot.html", context | _list(project, voter, reviews))


def _list(project: Project, viewer: Volunteer, reviews: list[Review]) -> dict[str, Any]:
    may_vote = not standing.of(project.pk, viewer.pk).excluded
    return {"project": project, "reviews": reviews, "may_vote": may_vote}


@never_cache
def vote(request: HttpRequest, pk: int) -> HttpResponse:
    if not request.user.is_authenticated:
        return postponed.to_login(request, forms.VoteForm(request.POST))
    if (sent := postponed.sent(request)) is None:
        return redirect("home")
    form, voter = forms.VoteForm(sent), visitor.volunteer(request)
    review = Review.objects.select_related("project", "sentence").filter(pk=pk).first()
    if review and not _was_offered(voter, review):
        raise Http404
    if not form.is_valid():
        raise BadRequest("no such vote")
    counted = bool(
        review
        and votes.shown_to(voter, [pk])
        and votes.cast(voter, review, form.cleaned_data["value"])
    )
    back = sent.get("next", "")
    if visitor.wants_fragment(request):
        shown = {"pk": pk, "own_vote": form.cleaned_data["value"]}
        context = {"review": shown, "back": back, "refused": not counted}
        return render(request, "feedback/parts/vote.html", context)
    if not counted:
        messages.warning(request, _("That correction can no longer be voted on."))
    elif request.method != "POST":  # back from logging in
        messages.info(request, _("Your vote is counted."))
    if back.startswith("/") and url_has_allowed_host_and_scheme(back, None):
        return redirect(f"{back}#vote-{pk}" if counted else back)
    return redirect("ballot", review.project.slug) if review else redirect("home")


def _was_offered(voter: Volunteer, review: Review) -> bool:
    """Tells whether this is someone else's correction of a source that the voter is done with."""
    seen = voter.exposures.filter(digest=review.sentence.digest)
    under_way = voter.reviews.filter(sentence=review.sentence, finished_at=None)
    return review.volunteer_id != voter.pk and seen.exists() and not under_way.exists()


@login_required
@rate_limits.limited(rate_limits.COMMENT, rate_limits.account)
def comment(request: HttpRequest) -> HttpResponse:
    form = forms.CommentForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        _store_once(visitor.volunteer(request), form.cleaned_data["text"])
        messages.info(request, _("Thank you. The curators will read your comment."))
        return redirect("home")
    return render(request, "feedback/comment.html", {"form": form})


@transaction.atomic
def _store_once(volunteer: Volunteer, text: str) -> None:
    """Stores a comment under its author's lock, so that a second copy waits and finds the first."""
    accounts = Volunteer.objects.select_for_update(no_key=True)
    author = get_object_or_404(accounts, pk=volunteer.pk, is_active=True)
    if not author.comments.filter(text=text, created_at__gt=timezone.now() - REPEAT).exists():
        author.comments.create(text=text)
