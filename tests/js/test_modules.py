"""Runs each `*.test.js` below this folder with Node's own test runner."""

from pathlib import Path

import pytest

from tests.support.javascript import node

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    "name", sorted(path.relative_to(HERE).as_posix() for path in HERE.rglob("*.test.js"))
)
def test_module(name):
    done = node(HERE / name)
    assert done.returncode == 0, done.stdout + done.stderr
