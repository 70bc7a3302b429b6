"""The first release's jobs all had a system, even those that were a whole project's."""

import sqlite3
from contextlib import closing

from tests.releases.sites import releases, unpack

WAITING_ORDERS = """
INSERT INTO translation_job
    (system_id, kind, state, progress, log, attempt, setbacks, again, created_at)
SELECT id, 'order', 'queued', '', '', 0, 0, 0, '2026-01-01' FROM translation_system
"""
OWNERS = """
SELECT job.id, system.project_id, job.kind, job.system_id
FROM translation_job job JOIN translation_system system ON system.id = job.system_id
"""


def test_an_upgrade_gives_each_job_its_project_and_joins_those_that_overlap(tmp_path):
    site = unpack(releases()[0], tmp_path)

    def rows(query):
        with closing(sqlite3.connect(site.data / "db.sqlite3")) as database, database:
            return sorted(database.execute(query))

    of_projects = {"import", "train", "order", "measure", "synthesise"}
    before = [(*row[:3], None if row[2] in of_projects else row[3]) for row in rows(OWNERS)]
    rows(WAITING_ORDERS)
    assert len(rows("SELECT id FROM translation_system")) > len(
        projects := rows("SELECT id FROM translation_project")
    )
    site.check("migrate")
    jobs = "SELECT {} FROM translation_job WHERE state = '{}'"
    assert rows(jobs.format("id, project_id, kind, system_id", "done")) == before
    assert rows(jobs.format("project_id", "queued")) == projects
