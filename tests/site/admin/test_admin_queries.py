"""The admin's lists take the filters and orders that they offer, and no others."""

import html
import re

import pytest
from django.contrib import admin
from django.urls import reverse

from feedback.accounts import roles
from tests.site.at_once import browser_of
from tests.site.factories import add_translated, correct, make_project, make_volunteer
from translation.models import Sentence


@pytest.fixture
def lists(admin_client, project, volunteer):
    add_translated(project, 2)
    make_project("other")
    correct(project, volunteer)
    Sentence.objects.update(document="A story")
    options = (model._meta for model in admin.site._registry)
    return [reverse(f"admin:{each.app_label}_{each.model_name}_changelist") for each in options]


@pytest.mark.parametrize(
    "query", ["email=a@example.org", "password__startswith=m", "is_superuser=1", "o=7", "o=email"]
)
def test_a_curator_learns_nothing_of_an_account_by_asking_the_list(project, query):
    curator = make_volunteer("curator")
    roles.grant(project, curator, "curator")
    refused = browser_of(curator).get(f"/admin/feedback/contributor/?{query}")
    assert (refused.status_code, "This list cannot be" in refused.text) == (400, True)


def test_every_list_refuses_what_it_does_not_offer(admin_client, lists):
    for path in lists:
        for query in ("id__gt=0", "o=99", "project=nowhere", "nothing=1"):
            assert admin_client.get(f"{path}?{query}").status_code == 400, (path, query)


def test_an_action_is_not_run_on_a_refused_list(admin_client, lists, volunteer):
    chosen = {"action": "trust", "select_across": 1, "_selected_action": volunteer.pk, "index": 0}
    assert admin_client.post("/admin/feedback/contributor/?email=", chosen).status_code == 400
    volunteer.refresh_from_db()
    assert not volunteer.trusted


def test_every_link_to_a_filtered_or_sorted_list_opens(admin_client, lists):
    sentence = f"/admin/translation/sentence/{Sentence.objects.first().pk}/change/"
    links = {
        (target or page) + html.unescape(query)
        for page in ["/admin/", sentence, *lists]
        for target, query in re.findall(r'href="([\w/]*)(\?[^"]+)"', admin_client.get(page).text)
        if (target or page) in lists
    }
    assert all(part in "".join(links) for part in ("?sentence=", "document=", "kind__in=", "?o="))
    assert [link for link in links if admin_client.get(link).status_code != 200] == []
