import pytest
from django.template.loader import render_to_string
from django.test import Client
from django.utils import translation

from tests.site.browser.test_accessibility import audit  # noqa: F401 (a fixture)

pytestmark = pytest.mark.django_db(transaction=True)


def test_the_error_pages_are_accessible(page, audit):  # noqa: F811
    """Each is rendered without a request, as Django does when it has failed."""
    for name in ("403", "403_csrf", "413", "429", "500"):
        with translation.override("en"):
            body = render_to_string(f"{name}.html", {"most": "5.0 MB"})
        page.route(
            f"**/{name}",
            lambda route, _, body=body: route.fulfill(body=body, content_type="text/html"),
        )
        audit(name, f"/{name}")
        assert page.title() == "Error · mtreview"


def test_a_correction_sent_from_an_expired_page_is_shown_and_not_lost():
    sent = {"step": "correction", "answer": "Half an hour's <work>"}
    page = Client(enforce_csrf_checks=True).post("/rounds/1/", sent)
    assert page.status_code == 403
    assert "Half an hour&#x27;s &lt;work&gt;</textarea>" in page.text
