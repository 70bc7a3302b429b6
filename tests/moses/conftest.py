import os
from pathlib import Path

import pytest

from tests.engine.conftest import demo_model, toy_model  # noqa: F401
from translation.engine.model import open_model
from translation.moses.export import export


@pytest.fixture(scope="session", autouse=True)
def table_cache(tmp_path_factory):
    """Keeps compiled tables out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("tables")
        patch.setenv("MTREVIEW_TABLE_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session")
def toy_export(toy_model, tmp_path_factory):  # noqa: F811
    folder = tmp_path_factory.mktemp("exports") / "toy"
    export(open_model(toy_model), folder)
    return folder


@pytest.fixture(scope="session")
def moses_bin():
    if not os.environ.get("MOSES_BIN"):
        pytest.skip("MOSES_BIN does not name the folder of real Moses's programs")
    return Path(os.environ["MOSES_BIN"])
