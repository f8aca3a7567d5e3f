import pytest

from fluxmark.science.learning.tree import Leaf, Split


@pytest.fixture
def small_tree():
    return Split(
        1, 0.5, Split(0, 2.0, Leaf([8, 0]), Leaf([1, 3]), missing_below=True), Leaf([0, 6])
    )
