"""Who has standing, and whose ratings are blind, once the first release's data is migrated."""

import sqlite3
from contextlib import closing

import pytest

from tests.releases.sites import releases, unpack
from tests.releases.test_old_accounts import ACCOUNT

AFTERWARDS = """
import json
from feedback.models import Review, Volunteer
strangers = Volunteer.objects.filter(stranger=True).values_list("username", flat=True)
sighted = Review.objects.filter(blind=False).values_list("volunteer__username", flat=True)
print(json.dumps([sorted(strangers), sorted(set(sighted))]))
"""


@pytest.mark.parametrize(("site_url", "strangers"), [("", []), ("http://localhost", ["idle"])])
def test_only_a_public_sites_accounts_with_no_work_serving_become_strangers(
    tmp_path, site_url, strangers
):
    site = unpack(releases()[0], tmp_path)
    with closing(sqlite3.connect(site.data / "db.sqlite3")) as database, database:
        database.executescript(ACCOUNT.format(901, "idle", 1))
        database.execute(
            "UPDATE feedback_volunteer SET trusted = 0, is_staff = 0, invitation_id = NULL"
        )
    site.env["SITE_URL"] = site_url
    site.check("migrate")
    assert site.evaluate(AFTERWARDS) == [strangers, ["expert"]]
