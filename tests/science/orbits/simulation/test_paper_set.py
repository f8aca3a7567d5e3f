from collections import Counter

import pytest

from fluxmark.science.orbits.derived import derived_lengths
from fluxmark.science.orbits.simulation.paper_set import paper_sized_set

PAPERS_MIX = {"quasiperiodic": 778, "separatrix": 250, "island": 440, "stochastic": 416}


@pytest.fixture(scope="module")
def plots():
    return paper_sized_set()


def test_it_has_the_papers_size_and_mix(plots):
    assert [(len(each.plot.orbits), each.plot.simulated) for each in plots] == [(66, True)] * 4
    mix = Counter(label for each in plots for label in each.truth.values())
    assert mix.total() == pytest.approx(1900, rel=0.07)
    assert {label: mix[label] for label in PAPERS_MIX} == pytest.approx(PAPERS_MIX, rel=0.25)


def test_first_labels_are_the_parents_and_some_thin_structures_are_mistaken(plots):
    mistakes = Counter()
    for each in plots:
        for position, orbit in enumerate(each.plot.orbits):
            derived = [(position, length) for length in derived_lengths(len(orbit.points))]
            (label,) = {each.first_labels[key] for key in derived}
            mistakes.update(label for key in derived if each.truth[key] not in (label, None))
    assert set(mistakes) == {"quasiperiodic"}
    assert 50 < mistakes.total() < 300
