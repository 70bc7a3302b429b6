import pytest
from django.core.management import CommandError

from tests.site.factories import make_project
from translation import versions


@pytest.fixture
def trained(tmp_path, engine):
    (tmp_path / "trained").mkdir()
    (tmp_path / "trained" / "table").write_text("content")
    return tmp_path / "trained"


def test_the_model_is_copied_in_and_promoted(command, system, trained, settings):
    command("install_model", "--model", trained, "--project", "news")
    version = versions.promoted(system)
    assert version.path.parent == settings.MODELS_DIR
    assert (version.path / "table").read_text() == "content"
    assert system.jobs.filter(kind="translate").exists()


def test_a_model_for_other_languages_is_refused(command, trained, settings):
    make_project("german", ("de", "en"))
    with pytest.raises(CommandError, match="translates fi-en, but project german is de-en"):
        command("install_model", "--model", trained, "--project", "german")
    assert list(settings.MODELS_DIR.iterdir()) == []
