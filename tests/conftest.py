import os
from pathlib import Path

import pytest
from hypothesis import settings

import fluxmark

pytest_plugins = ["tests.support.fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def samples():
    """Other people's real files, which are not part of this repository."""
    if not (folder := os.environ.get("FLUXMARK_SAMPLES")):
        pytest.skip("FLUXMARK_SAMPLES names no folder of real files")
    return Path(folder)


@pytest.fixture(scope="session")
def examples():
    return Path(fluxmark.__file__).parent / "examples"
