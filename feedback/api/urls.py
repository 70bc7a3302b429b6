from csp.decorators import csp_update
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import SimpleRouter

from feedback.api import collections, operations, translator
from feedback.views import research

site, project = SimpleRouter(use_regex_path=False), SimpleRouter(use_regex_path=False)
site.register("projects", collections.Projects)
for name, collection in {
    "sentences": collections.Sentences,
    "translations": collections.Translations,
    "reviews": collections.Reviews,
    "judgements": collections.Judgements,
    "own-reviews": collections.OwnReviews,
    "suggestions": collections.Suggestions,
    "models": collections.ModelVersions,
    "jobs": collections.Jobs,
}.items():
    project.register(name, collection, basename=name)

# Swagger's style sheet holds its icons.
docs = csp_update({"img-src": ["'self'", "data:"]})(
    SpectacularSwaggerSplitView.as_view(url_name="api_schema", template_name="feedback/api.html")
)
urlpatterns = [
    path("", docs, name="api_docs"),
    path("schema/", SpectacularAPIView.as_view(), name="api_schema"),
    path("token/", research.token, name="api_token"),
    *site.urls,
    path("projects/<slug:slug>/", include(project.urls)),
    path("projects/<slug:slug>/imports/", operations.Imports.as_view()),
    path("projects/<slug:slug>/export/", operations.Exports.as_view()),
    path("projects/<slug:slug>/translate/", translator.TranslateInProject.as_view()),
    path("projects/<slug:slug>/suggest/", translator.Suggest.as_view()),
    path("translate/", translator.Translate.as_view()),
    path("domains/", translator.Domains.as_view()),
]
