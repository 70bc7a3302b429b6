"""What superusers do to accounts, roles and invitations, and to each other."""

import pytest

from feedback import standing
from feedback.accounts import roles
from feedback.models import Invitation, Membership, Participant, Volunteer
from feedback.rounds import workflow
from tests.site.accounts.test_double_submits import slow_writes  # noqa: F401
from tests.site.at_once import at_once, browser_of
from tests.site.factories import PASSWORD, add_translated, begin, make_project, make_volunteer

RIGHTS = "is_active", "is_staff", "is_superuser"
REMOVALS = [*RIGHTS, "delete", "delete_selected", "password"]


def make_admin(name, **fields):
    return make_volunteer(name, is_staff=True, is_superuser=True, **fields)


def removal(way, target):
    """The path and data of a form that leaves `target` no administrator."""
    listing = "/admin/feedback/volunteer/"
    if way == "delete":
        return f"{listing}{target.pk}/delete/", {"post": "yes"}
    if way == "delete_selected":
        return listing, {"action": way, "_selected_action": target.pk, "post": "yes"}
    if way == "password":
        return f"{listing}{target.pk}/password/", {"usable_password": "false", "unset-password": 1}
    kept = {right: "on" for right in RIGHTS if right != way}
    return f"{listing}{target.pk}/change/", {"username": target.username, **kept}


def administrators():
    able = Volunteer.objects.filter(**dict.fromkeys(RIGHTS, True))
    return [each for each in able if each.has_usable_password()]


@pytest.mark.parametrize("way", REMOVALS)
def test_the_only_administrator_stays_until_there_is_another(way):
    only = make_admin("only")
    make_volunteer("locked-out", is_superuser=True)
    client = browser_of(only)
    assert "only administrator" in client.post(*removal(way, only), follow=True).text
    assert administrators() == [only]
    successor = make_admin("successor")
    client.post(*removal(way, only), follow=True)
    assert administrators() == [successor]


@pytest.mark.django_db(transaction=True)
@pytest.mark.usefixtures("slow_writes")
@pytest.mark.parametrize("way", [*REMOVALS, "leaving"])
def test_two_who_remove_each_other_at_once_leave_one(way):
    one, other = make_admin("one"), make_admin("other")
    leaving = "/profile/delete/", {"password": PASSWORD}
    at_once(
        *[
            (browser_of(actor), *(leaving if way == "leaving" else removal(way, target)))
            for actor, target in [(one, other), (other, one)]
        ]
    )
    assert len(administrators()) == 1


def test_a_former_superuser_has_read_the_sources_of_every_project(admin_client, project):
    projects, former = [project, make_project("other")], make_admin("former", stranger=True)
    Participant.objects.create(project=project, volunteer=former, trusted=True)
    admin_client.post(*removal("is_superuser", former))
    assert all(standing.of(each.pk, former.pk).reads_sources for each in projects)
    assert standing.of(project.pk, former.pk).trusted


def test_a_new_superusers_flag_counts_at_once(admin_client, project):
    stranger = make_volunteer(stranger=True)
    add_translated(project, 1)
    review = begin(project, stranger)
    workflow.flag(review.round, review.pk, "other", "")
    assert not stranger.flags.get().counts
    admin_client.post(*removal("nothing", stranger))
    assert stranger.flags.get().counts


def test_a_role_can_be_changed_and_the_door_to_the_admin_follows(admin_client, project, volunteer):
    page = f"/admin/feedback/membership/{roles.grant(project, volunteer, 'researcher').pk}/change/"
    for role in ("curator", "researcher"):
        assert admin_client.post(page, {"role": role}).status_code == 302
        stored = Membership.objects.get()
        assert (stored.role, stored.volunteer.is_staff) == (role, role == "curator")


def test_an_invitations_page_has_its_link(settings, admin_client):
    settings.SITE_URL = "https://example.org"
    invitation = Invitation.objects.create(name="A class")
    page = admin_client.get(f"/admin/feedback/invitation/{invitation.pk}/change/").text
    assert f"https://example.org/join/{invitation.token}/" in page
