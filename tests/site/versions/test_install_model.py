import pytest
from django.core.management import CommandError

from tests.site.factories import act, make_project
from translation.engine.storage.checksums import seal
from translation.models import ModelVersion
from translation.projects import baselines
from translation.versions import registry


@pytest.fixture
def trained(tmp_path, engine):
    return engine.folder(tmp_path / "trained")


def test_the_model_is_copied_in_and_promoted(command, system, trained, settings):
    command("install_model", "--model", trained, "--project", "news")
    version = registry.basis(system)
    assert version.path.parent == settings.MODELS_DIR
    assert (version.path / "table").read_text() == "content"
    assert system.jobs.filter(kind="translate").exists()


def test_a_model_for_other_languages_is_refused(command, trained, settings):
    make_project("german", ("de", "en"))
    with pytest.raises(CommandError, match="translates fi-en, but project german is de-en"):
        command("install_model", "--model", trained, "--project", "german")
    assert list(settings.MODELS_DIR.iterdir()) == []


def test_a_model_that_is_installed_twice_is_stored_once(command, project, trained):
    make_project("other")
    for slug, content in (("news", "content"), ("other", "content"), ("other", "changed")):
        (trained / "table").write_text(content)
        seal(trained)
        command("install_model", "--model", trained, "--project", slug)
    first, second, third = (each.path / "table" for each in ModelVersion.objects.order_by("pk"))
    assert first.samefile(second)
    assert (first.read_text(), third.read_text()) == ("content", "changed")
    assert (trained / "table").stat().st_nlink == 1


def test_a_project_takes_its_pairs_baseline_by_command(command, baseline):
    make_project("german", ("de", "en"))
    with pytest.raises(CommandError, match="No project has a baseline for de-en"):
        command("install_model", "--shared", "--project", "german")
    other = make_project("other")
    command("install_model", "--shared", "--project", "other")
    assert registry.basis(other.systems.get()).path == baseline.path


def test_a_project_takes_its_pairs_baseline_in_the_admin(admin_client, baseline):
    form = admin_client.get("/admin/translation/project/add/").context["adminform"].form
    sent = {field.name: field.value() for field in form if field.value() is not None}
    sent |= {"name": "New", "slug": "new", "source_code": "fi", "target_code": "en"}
    admin_client.post("/admin/translation/project/add/", sent)
    act(admin_client, "translation/project", "share_baseline", make_project("older"))
    assert list(ModelVersion.objects.values_list("folder", flat=True)) == ["base"] * 3


def test_a_model_that_has_learned_a_domain_is_never_shared(baseline):
    ModelVersion.objects.update(trained_on={"pairs": 10, "recipe": "auto"})
    assert baselines.of_pair(("fi", "en")) is None
