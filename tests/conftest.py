import os
from pathlib import Path

import pytest
from hypothesis import settings as hypothesis_settings

ROOT = Path(__file__).resolve().parent.parent

hypothesis_settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("repeatable")


@pytest.fixture(scope="session")
def shared():
    """The folder of real corpora and outputs of real Moses, which is not in the repository."""
    folder = Path(os.environ.get("MTREVIEW_SHARED") or ROOT.parent / "shared").resolve()
    if not folder.is_dir():
        pytest.skip(f"no reference data in {folder}; set MTREVIEW_SHARED")
    return folder
