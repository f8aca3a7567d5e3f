"""The default method on MAST and VEST, against answers that were model-labelled from plots."""

import numpy as np
import pytest

from fluxmark.formats.shots.options import ShotOptions
from fluxmark.formats.shots.readers import read_shot
from fluxmark.science.shots.events.evidence import gather_evidence
from fluxmark.science.shots.events.finding import default_model, find_events
from fluxmark.science.shots.shot import EVENTS
from fluxmark.science.shots.timeline import event_mask, event_masks, milliseconds


@pytest.fixture(params=[{}, {"ip": ""}], ids=["with current", "without current"])
def classify(samples, request):
    def classify(name, **signals):
        options = ShotOptions(signals=signals | request.param)
        evidence = gather_evidence(read_shot(samples / "shots" / name, options).shot)
        return evidence, find_events(evidence, default_model())

    return classify


def share(intervals, event, start, end):
    return event_mask(intervals, event, milliseconds(start, end)).mean()


def frequency(evidence, start, end):
    track = evidence.track
    return np.nanmedian(track.frequency[(start < track.times) & (track.times < end)]) / 1e3


def test_mast_sawteeth_and_saturation(classify):
    evidence, timeline = classify("17737.parquet")
    crashes = [0.3035, 0.3168, 0.3296, 0.3439, 0.3601]
    assert evidence.crashes.times == pytest.approx(crashes, abs=0.001)
    assert share(timeline.intervals, "ST", 0.303, 0.361) == 1
    assert [found.event for found in timeline.intervals if found.start < 0.436] == ["ST"]
    saturated = milliseconds(0.37, 0.436)
    assert not event_masks(timeline.intervals, EVENTS, saturated).any()
    assert event_masks(timeline.cannot_tell, EVENTS, saturated).all()


def test_mast_modes_and_a_disruption(classify):
    evidence, timeline = classify("12386.parquet")
    assert len(evidence.crashes.times) == 0
    assert {found.event for found in timeline.intervals if found.end > 0.23} == {"RTM"}
    assert share(timeline.intervals, "RTM", 0.23, 0.285) > 0.95
    assert share(timeline.intervals, "RTM", 0.29, 0.308) == 0
    assert share(timeline.intervals, "RTM", 0.312, 0.327) == 1
    assert [
        frequency(evidence, *span)
        for span in ((0.23, 0.234), (0.276, 0.282), (0.312, 0.317), (0.325, 0.328))
    ] == pytest.approx([11, 18, 11, 2.5], abs=1)


def test_vest_mode(classify):
    evidence, timeline = classify("39915.csv")
    (mode,) = timeline.intervals
    assert mode.event == "RTM"
    assert 0.308 <= mode.start <= 0.310 and 0.318 <= mode.end <= 0.329
    assert [frequency(evidence, 0.310, 0.312), frequency(evidence, 0.316, 0.318)] == pytest.approx(
        [12.5, 8], abs=1
    )
    assert share(timeline.cannot_tell, "ST", 0.31, 0.327) == 1


def test_vest_interference_is_no_mode(classify):
    _, timeline = classify("39915.csv", mirnov="mirnov_noisy")
    assert all(found.start >= 0.308 and found.end <= 0.318 for found in timeline.intervals)
    assert share(timeline.intervals, "RTM", 0.311, 0.315) == 1
