import pytest

from tests.engine.toy import LANGS, PAIRS, demo_examples
from translation.engine.training.train import train


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "toy"
    train(PAIRS, LANGS, folder)
    return folder


@pytest.fixture(scope="session")
def demo_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "demo"
    train([example[:2] for example in demo_examples("baseline")], LANGS, folder)
    return folder
