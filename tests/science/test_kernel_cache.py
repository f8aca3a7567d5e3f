import os
import tempfile
from pathlib import Path

import numba
import pytest

from fluxmark.science import kernel_cache

pytestmark = pytest.mark.skipif(os.name != "posix", reason="elsewhere there is always a home")


@pytest.fixture
def chosen(monkeypatch, tmp_path):
    """The folder that a start settles on, where nothing else is writable."""

    def start():
        monkeypatch.setenv("NUMBA_CACHE_DIR", "")
        kernel_cache.provide_cache()
        return Path(numba.config.CACHE_DIR)

    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(kernel_cache, "_can_write", lambda folder: False)
    yield start
    monkeypatch.undo()
    numba.core.config.reload_config()


def test_a_read_only_install_keeps_its_kernels_between_starts(chosen, tmp_path):
    assert chosen() == chosen() == tmp_path / f"fluxmark-kernels-{os.getuid()}"


def test_a_folder_that_others_can_write_is_not_used(chosen):
    first = chosen()
    first.chmod(0o777)
    assert chosen() != first
