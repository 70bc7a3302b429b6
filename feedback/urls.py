from django.urls import path
from django.views.generic import TemplateView

from feedback.views import (
    accounts,
    aids,
    community,
    passwords,
    practice,
    projects,
    research,
    rounds,
)

urlpatterns = [
    path("", projects.home, name="home"),
    path("help/", projects.help_page, name="help"),
    path("tutorial/", practice.exercise, name="tutorial"),
    path("tutorial/<int:number>/", practice.exercise, name="exercise"),
    path("comments/", community.comment, name="comment"),
    path("projects/<slug:slug>/scores/", projects.high_scores, name="high_scores"),
    path("projects/<slug:slug>/scores/<int:pk>/", community.corrections, name="corrections"),
    path("projects/<slug:slug>/votes/", community.ballot, name="ballot"),
    path("projects/<slug:slug>/learning/", projects.learning_status, name="learning_status"),
    path("projects/<slug:slug>/effect/", projects.effect, name="effect"),
    path("projects/<slug:slug>/rounds/", rounds.start, name="start_round"),
    path("projects/<slug:slug>/results/", research.results, name="results"),
    path("projects/<slug:slug>/results/<slug:name>.<slug:ending>", research.figure, name="figure"),
    path("projects/<slug:slug>/export/", research.export, name="export"),
    path("rounds/<int:pk>/", rounds.round_page, name="round"),
    path("reviews/<int:pk>/word/", aids.word, name="word"),
    path("reviews/<int:pk>/context/", aids.context, name="context"),
    path("reviews/<int:pk>/similar/", aids.similar, name="similar"),
    path("reviews/<int:pk>/vote/", community.vote, name="vote"),
    path("join/<slug:token>/", accounts.invitation, name="invitation"),
    path("profile/", accounts.profile, name="profile"),
    path("profile/data/", accounts.download, name="download_data"),
    path("profile/delete/", accounts.delete, name="delete_account"),
    path("accounts/password/", passwords.Change.as_view(), name="password_change"),
    path("accounts/reset/", passwords.Reset.as_view(), name="password_reset"),
    path(
        "accounts/reset/sent/",
        TemplateView.as_view(template_name="account/reset_sent.html"),
        name="password_reset_done",
    ),
    path(
        "accounts/reset/<uidb64>/<token>/",
        passwords.Choose.as_view(),
        name="password_reset_confirm",
    ),
]
