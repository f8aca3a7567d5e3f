"""MAST's ELMs, taught as a new type."""

import numpy as np
import pytest
from scipy.signal import find_peaks

from fluxmark.formats.shots import ShotOptions, read_shot
from fluxmark.science.results import Results
from fluxmark.science.shots.events.event_type import Example
from fluxmark.science.shots.events.scores import score
from fluxmark.science.shots.teaching.finding import find
from fluxmark.science.shots.teaching.learning import learn
from fluxmark.science.shots.timeline import Interval

LARGE = (0.3035, 0.3165, 0.3296, 0.3439, 0.3601, 0.3776, 0.3983, 0.4125, 0.4247)


@pytest.fixture(scope="module")
def mast(samples):
    paths = {number: samples / "shots" / f"{number}.parquet" for number in (17737, 12386)}
    return {n: Results.of(read_shot(path, ShotOptions()).shot) for n, path in paths.items()}


def taught_until(results, times, start, cut, end):
    """The score from `cut` to `end` of a model that learned from `start` to `cut`."""
    elms = [Interval(time, time, "elm") for time in times]
    model = learn(True, [Example(results, [e for e in elms if e.start < cut], [(start, cut)])], 0)
    assert next(iter(model.settings["roles"])) == "dalpha"
    found = [each for each in find("elm", results, model).intervals if cut < each.start < end]
    return score(found, [each for each in elms if each.start > cut])


def test_the_first_large_elms_teach_the_rest(mast):
    assert taught_until(mast[17737], LARGE, 0.14, 0.35, 0.43).f1 == 1


def test_the_first_small_elms_teach_most_of_the_rest(mast):
    light = mast[12386].subject.signal("dalpha")
    peaks = find_peaks(np.nan_to_num(light.values), height=1.2, prominence=0.3, distance=25)[0]
    times = [time for time in light.times[peaks] if 0.264 < time < 0.3165]
    assert taught_until(mast[12386], times, 0.05, 0.284, 0.3165).f1 > 0.7
