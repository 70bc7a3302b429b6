"""Decides who may translate with which project.

A model gives back the sentences that it learned from, and an outside service may charge. So by
default a project translates only for its curators and researchers.
"""

from django.db.models import Exists, OuterRef, Q

from feedback import standing
from feedback.models import Volunteer
from translation.models import Project, System
from translation.versions import registry

Audience = Project.Audience


def offered(volunteer: Volunteer) -> list[System]:
    """List, for each project that translates for this person, the first system that may."""
    studied = set(volunteer.studied().values_list("pk", flat=True))
    admitted = Volunteer.objects.filter(
        ~standing.excluded(OuterRef(OuterRef("project")), "pk"), pk=volunteer.pk
    )
    public = Exists(admitted) & ~Q(project__translates_for=Audience.MEMBERS)
    systems = registry.systems_with_a_model().filter(Q(project__in=studied) | public)
    first: dict[int, System] = {}
    for system in systems.select_related("project").order_by("project__name", "pk"):
        project = system.project
        may_cost = project.pk in studied or project.translates_for == Audience.ACCOUNTS_AT_A_COST
        if system.backend.can_translate and (may_cost or not system.backend.metered):
            first.setdefault(project.pk, system)
    return list(first.values())
