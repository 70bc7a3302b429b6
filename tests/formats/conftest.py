import pytest

from translation.formats.entries import Reading


@pytest.fixture
def reading(tmp_path):
    def reading(name, content, langs=("fi", "en"), **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Reading(str(tmp_path / name), langs, **options)

    return reading


@pytest.fixture
def pairs(reading):
    return lambda *args, **options: [(e.source, e.target) for e in reading(*args, **options)]
