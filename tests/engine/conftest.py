import pytest

from tests.engine.toy import LANGS, PAIRS
from translation.engine.training import train


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "toy"
    train(PAIRS, LANGS, folder)
    return folder
