import os
import resource

import numpy as np
import pytest

from translation.engine.storage import checksums, folders
from translation.errors import DamagedModel


@pytest.mark.parametrize("write", [folders.save, folders.append])
def test_an_array_whose_last_bytes_do_not_fit_is_an_error(tmp_path, write):
    folders.save(tmp_path, numbers=np.zeros(0, np.uint8))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(OSError, match="too large"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (8192, limits[1]))
        try:
            write(tmp_path, numbers=np.zeros(8100, np.uint8))
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.fixture
def file(tmp_path):
    (tmp_path / "table").write_text("whole")
    checksums.seal(tmp_path)
    return tmp_path / "table"


def overwrite(file, text):
    """Leaving its size and time as they were, as a failing disk or a careful copy does."""
    status = file.stat()
    while file.stat().st_ctime_ns == status.st_ctime_ns:
        file.write_text(text)
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_damage_that_leaves_no_trace_is_found_afresh_and_so_is_its_repair(file):
    overwrite(file, "wrong")
    for afresh in (True, False):
        with pytest.raises(DamagedModel, match="table is missing or damaged"):
            checksums.verify(file.parent, afresh=afresh)
    overwrite(file, "whole")
    checksums.verify(file.parent)


def test_the_stamp_changes_when_a_file_is_replaced_by_its_copy(file):
    stamp = checksums.verify(file.parent)
    assert checksums.verify(file.parent) == stamp
    file.with_name("copy").write_text("whole")
    file.with_name("copy").rename(file)
    assert checksums.verify(file.parent) != stamp
