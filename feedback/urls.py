from django.urls import path

from feedback.views import projects, rounds

urlpatterns = [
    path("", projects.home, name="home"),
    path("projects/<slug:slug>/scores/", projects.high_scores, name="high_scores"),
    path("projects/<slug:slug>/learning/", projects.learning_status, name="learning_status"),
    path("projects/<slug:slug>/rounds/", rounds.start, name="start_round"),
    path("rounds/<int:pk>/", rounds.round_page, name="round"),
]
