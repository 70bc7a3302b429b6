"""What a curator is told of a file that cannot be imported, before confirming and after."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from tests.site.factories import act
from tests.site.imports.test_importer import upload
from translation.imports import uploads
from translation.jobs import lifecycle
from translation.models import Job, Upload
from translation.models.job_kinds import SPECS


def lines(count):
    return "".join(f"Lause {n}.\n" for n in range(count))


def unequal(client, project, **fields):
    other = SimpleUploadedFile("b.en", lines(59).encode())
    return upload(client, project, "a.fi", lines(60), translations=other, **fields)


@pytest.mark.parametrize("role", Upload.Role.values)
def test_files_of_unequal_length_cannot_be_confirmed(admin_client, project, role):
    page = unequal(admin_client, project, role=role).text
    assert "a.fi has 60 lines but b.en has 59" in page and 'name="confirm"' not in page


@pytest.mark.parametrize(
    ("content", "fields", "fault"),
    [
        (
            "fi,en\n" + "Hei.,Hi.\n" * 30 + "Moi.,\n",
            {"role": "held_out"},
            "line 32: no translation",
        ),
        ("fi,en\nHei.,\n", {"role": "output"}, "holds no translations into en"),
        ("fi,en\nHei.,\n", {"role": "baseline"}, "holds no translations into en"),
        ("fi,mt,system\nHei.,Hi.,a\nHei.,Ho.,b\n", {"role": "output", "system": "c"}, "one name"),
    ],
    ids=["held-out", "output", "baseline", "two systems"],
)
def test_the_preview_refuses_what_the_job_would(admin_client, project, content, fields, fault):
    page = upload(admin_client, project, "a.csv", content, **fields).text
    assert fault in page and 'name="confirm"' not in page


def test_a_fault_beyond_the_preview_says_failed(admin_client, project, work, monkeypatch):
    monkeypatch.setattr(uploads, "CHECKED", 30, raising=False)
    preview = unequal(admin_client, project)
    assert "The first 30 sentences were read" in preview.text
    admin_client.post(preview.wsgi_request.path, {"confirm": "1"})
    work()
    for path in preview.wsgi_request.path, "/admin/translation/upload/":
        assert "Failed. a.fi has 60 lines" in admin_client.get(path).text


@pytest.mark.parametrize("role", ["references", "baseline"])
def test_a_job_whose_file_was_discarded_is_not_retried(admin_client, project, work, role):
    unequal(admin_client, project, role=role)
    uploads.confirm(Upload.objects.get())
    (job,) = work()
    uploads.discard(Upload.objects.get())
    assert "Its file has been discarded" in act(admin_client, "translation/job", "retry", job).text
    assert Job.objects.get(pk=job.pk).state == "failed"


@pytest.mark.parametrize("kind", ["import", "train", "experiment", "second_round", "synthesise"])
def test_a_queued_job_whose_subject_is_gone_says_so(system, work, kind):
    lifecycle.create(system if SPECS[kind].owner == "system" else system.project, kind)
    (job,) = work()
    assert job.state == "failed" and "cannot run. Its" in job.progress
