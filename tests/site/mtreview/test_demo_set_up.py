from dataclasses import replace

import pytest

from feedback.translator.access import offered
from mtreview.launcher import demo
from mtreview.management.commands.demo import _material


@pytest.fixture
def set_up(engine, settings, monkeypatch):
    settings.ENGINE.folder("base")
    monkeypatch.setattr(demo, "_trained", lambda *_: settings.MODELS_DIR / "base")
    return lambda material: demo.set_up(material, None, print)


@pytest.fixture
def own_text(tmp_path):
    (tmp_path / "own.fi").write_text("Salainen lause.\n")
    given = {"langs": ("fi", "en"), "corpus": ["memory"], "sentences": str(tmp_path / "own.fi")}
    return _material(given | dict.fromkeys(["model", "held_out", "documents", "project"]))


def test_only_members_can_translate_with_a_demo_of_ones_own_text(set_up, own_text, volunteer):
    set_up(own_text)
    assert offered(volunteer) == []


def test_the_bundled_demo_is_open_until_ones_own_text_is_added(set_up, own_text, volunteer):
    set_up(demo.BUNDLED)
    assert len(offered(volunteer)) == 1
    set_up(replace(own_text, slug="demo"))
    assert offered(volunteer) == []
