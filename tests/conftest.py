import importlib
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings
from playwright.sync_api import sync_playwright

from translation.engine.neural import requirements

ROOT = Path(__file__).resolve().parent.parent
BROWSERS = ["chromium", "chromium-browser", "google-chrome"]

hypothesis_settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and outputs of real Moses, which is not in the repository."""
    folder = Path(os.environ.get("MTREVIEW_SHARED") or ROOT.parent / "shared").resolve()
    if not folder.is_dir():
        pytest.skip(f"no reference data in {folder}; set MTREVIEW_SHARED")
    return folder


@pytest.fixture(scope="session")
def chromium():
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    if path is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("no Chromium on PATH; install it, or name it in CHROMIUM")
    return path


@pytest.fixture(scope="module")
def browser(chromium):
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright keeps an event loop on this thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A tab that fails the test if a script breaks or the content security policy blocks."""
    problems = []
    with browser.new_context() as context:
        context.on("weberror", lambda error: problems.append(error.error))
        context.on(
            "console",
            lambda line: "Content Security Policy" in line.text and problems.append(line.text),
        )
        yield context.new_page()
    assert problems == []


@pytest.fixture(scope="session")
def tiny():
    """The builders of tiny neural models."""
    if not requirements.installed():
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("the extra `neural` is not installed")
    return importlib.import_module("tests.neural.tiny")


@pytest.fixture(scope="session")
def pretrained(tiny, tmp_path_factory):
    """A Marian model in transformers' format, which translates a little Finnish."""
    folder = tmp_path_factory.mktemp("pretrained") / "opus-mt-tiny"
    return tiny.write(folder, tiny.marian, trained=True, card="license: cc-by-4.0")


@pytest.fixture(scope="session")
def neural_model(pretrained):
    from translation.engine.neural.pretrained.importing import import_model

    import_model(str(pretrained), ("fi", "en"), pretrained.with_name("imported"), print)
    return pretrained.with_name("imported")
