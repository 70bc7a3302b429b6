"""What the first release left in its accounts: names that differ in case, and deleted people's."""

import sqlite3
from contextlib import closing

from tests.releases.sites import releases, unpack

ACCOUNT = """
CREATE TEMP TABLE copy AS SELECT * FROM feedback_volunteer ORDER BY id LIMIT 1;
UPDATE copy SET id = {}, username = '{}', is_active = {};
INSERT INTO feedback_volunteer SELECT * FROM copy;
DROP TABLE copy;
"""
LOG = """
INSERT INTO django_admin_log
  (object_id, object_repr, action_flag, change_message, content_type_id, user_id, action_time)
SELECT ?, ?, 2, '', id, ?, '2026-01-01 00:00:00' FROM django_content_type WHERE model = ?
"""
AFTERWARDS = """
import json
from django.contrib.admin.models import LogEntry
from django.contrib.auth import authenticate
from tests.site.factories import PASSWORD
people = [authenticate(username=name, password=PASSWORD).pk for name in ("AinoÄ", "ainoä")]
print(json.dumps([people, sorted(LogEntry.objects.values_list("object_repr", flat=True))]))
"""


def test_namesakes_both_log_in_and_the_log_forgets_only_the_deleted(tmp_path):
    site = unpack(releases()[0], tmp_path)
    with closing(sqlite3.connect(site.data / "db.sqlite3")) as database, database:
        for account in [(901, "AinoÄ", 1), (902, "ainoä", 1), (903, "deleted-0123456789ab", 0)]:
            database.executescript(ACCOUNT.format(*account))
        database.execute("DELETE FROM django_admin_log")
        entries = [
            (901, "AinoÄ", 902, "volunteer"),
            (1, "AinoÄ, curator of News", 902, "membership"),
            (903, "blanked", 902, "volunteer"),
            (904, "removed", 902, "volunteer"),
            (2, "blanked, curator of News", 902, "membership"),
            (1, "News", 903, "project"),
        ]
        assert database.executemany(LOG, entries).rowcount == len(entries)
    site.check("migrate")
    assert site.evaluate(AFTERWARDS) == [[901, 902], ["AinoÄ", "AinoÄ, curator of News"]]
