"""allauth's sign-up and log-in, within our limits and safe to send twice."""

from datetime import timedelta
from functools import wraps

from allauth.account import views as allauth_views
from allauth.account.forms import LoginForm
from allauth.account.utils import get_next_redirect_url
from django.db import IntegrityError
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from feedback.accounts import password_hashing
from feedback.models import Volunteer
from feedback.throttling import rate_limits

JUST_MADE = timedelta(minutes=10)


def _for_visitors(view: rate_limits.View) -> rate_limits.View:
    """Send on whoever is logged in. After a first click, the second has an outdated CSRF token."""
    protected = csrf_protect(password_hashing.in_turn(view))

    @csrf_exempt
    @wraps(view)
    def entrance(request: HttpRequest) -> HttpResponseBase:
        if request.user.is_authenticated:
            return redirect(get_next_redirect_url(request) or "home")
        return protected(request)

    return entrance


login = _for_visitors(allauth_views.login)


@_for_visitors
@rate_limits.limited(rate_limits.SIGN_UP, rate_limits.address)
def signup(request: HttpRequest) -> HttpResponseBase:
    """Make an account. A browser drops the reply to a first click, so the second one logs in."""
    response: HttpResponseBase
    try:
        response = allauth_views.signup(request)
    except IntegrityError:  # the name has been taken since it was checked, as the form will now say
        response = allauth_views.signup(request)
    name, password = request.POST.get("username", ""), request.POST.get("password1", "")
    if password and "\0" not in name and not request.user.is_authenticated and _just_made(name):
        form = LoginForm({"login": name, "password": password}, request=request)
        if form.is_valid():
            response = form.login(request, get_next_redirect_url(request))
    return response


def _just_made(name: str) -> bool:
    recent = Volunteer.objects.filter(date_joined__gt=timezone.now() - JUST_MADE)
    return recent.filter(username=name.strip()).exists()
