import os
import shutil
import subprocess
import sys

import polib
import pytest

from tests.conftest import ROOT
from tests.site.factories import add_translated, begin

CATALOGUE = "mtreview/locale/fi/LC_MESSAGES/django"


def messages(catalogue):
    entries = (entry for entry in catalogue if not entry.obsolete)
    return {(e.msgctxt, e.msgid): e.msgstr or list(e.msgstr_plural.values()) for e in entries}


def test_the_browsers_language_is_followed_until_another_is_chosen(client, project):
    finnish = {"Accept-Language": "fi-FI,fi;q=0.9"}
    page = client.get("/", headers=finnish).text
    assert '<html lang="fi">' in page
    assert "Opeta kone kääntämään" in page
    assert "suomentanut kielimalli" in page
    client.post("/language/", {"language": "en"})
    assert "Teach a machine" in client.get("/", headers=finnish).text


def test_a_round_is_wholly_in_each_volunteers_language(logged_in, project, volunteer):
    add_translated(project, 1)
    address = f"/rounds/{begin(project, volunteer).round_id}/"
    english, finnish = (
        logged_in.get(address, headers={"Accept-Language": code}).text for code in ("en", "fi")
    )
    for pair in (
        ("Roughly", "Suunnilleen"),
        ("Compare", "Vertaa"),
        ("Something else", "Jokin muu"),
    ):
        assert [text in english for text in pair] == [True, False]
        assert [text in finnish for text in pair] == [False, True]


def test_the_compiled_catalogue_is_complete_and_matches_its_source():
    source = polib.pofile(ROOT / f"{CATALOGUE}.po")
    assert source.percent_translated() == 100
    assert messages(polib.mofile(str(ROOT / f"{CATALOGUE}.mo"))) == messages(source)


def test_every_text_of_the_site_is_in_the_catalogue(tmp_path):
    if not (shutil.which("xgettext") or os.environ.get("CI")):
        pytest.skip("GNU gettext is not installed")
    for folder in ("feedback", "templates"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    (tmp_path / "locale").mkdir()
    extract = [sys.executable, "-m", "django", "makemessages", "--locale", "fi"]
    subprocess.run(extract, cwd=tmp_path, env={"PATH": os.environ["PATH"]}, check=True)
    found = polib.pofile(tmp_path / "locale/fi/LC_MESSAGES/django.po")
    assert messages(found).keys() == messages(polib.pofile(ROOT / f"{CATALOGUE}.po")).keys()
