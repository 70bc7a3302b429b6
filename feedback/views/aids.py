"""Help with a correction. The script shows each beside the edit box; without it, each is a page."""

from django.contrib.auth.decorators import login_required
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache

from feedback import standing, steps
from feedback.models import Review
from feedback.rounds import aids
from translation.engine.text.normalise import normalise
from translation.models import DictionaryEntry
from translation.systems import dictionary


@login_required
@never_cache
def word(request: HttpRequest, pk: int) -> HttpResponse:
    review, word = _being_corrected(request, pk), normalise(request.GET.get("word", ""))
    if len(word) > DictionaryEntry.LENGTH:
        raise BadRequest("too long for a word")
    findings = dictionary.look_up(review.project, word) if word else None
    return _show(request, "word", review, word=word, findings=findings)


@login_required
@never_cache
def context(request: HttpRequest, pk: int) -> HttpResponse:
    review = _being_corrected(request, pk)
    return _show(request, "context", review, neighbours=aids.neighbours(review))


@login_required
@never_cache
def similar(request: HttpRequest, pk: int) -> HttpResponse:
    review = _being_corrected(request, pk)
    return _show(request, "similar", review, similar=aids.similar(review))


def _being_corrected(request: HttpRequest, pk: int) -> Review:
    """Find the visitor's own review, if it is at a step that an aid would not sway."""
    reviews = Review.objects.select_related("project", "sentence", "volunteer")
    own = reviews.filter(~standing.excluded(), volunteer=request.user.pk)
    aided = [name for name, step in steps.STEPS.items() if not step.judges_output]
    return get_object_or_404(own, pk=pk, step__in=aided)


def _show(request: HttpRequest, name: str, review: Review, **context: object) -> HttpResponse:
    context |= {"review": review, "project": review.project}
    return render(request, f"feedback/aids/{name}.html", context)
