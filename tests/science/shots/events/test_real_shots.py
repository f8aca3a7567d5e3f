"""The default method on real shots, against answers that were model-labelled from plots."""

import numpy as np
import pytest

from fluxmark.formats.shots import ShotOptions, read_shot
from fluxmark.science.results import Results
from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.events.predicting import predict
from fluxmark.science.shots.events.runs import Review, refit_models
from fluxmark.science.shots.timeline import Interval, event_mask, instants, milliseconds

MAST_ELMS = [0.3035, 0.3165, 0.3296, 0.3439, 0.3601, 0.3776, 0.3983, 0.4125, 0.4247]


@pytest.fixture
def classify(samples):
    def classify(name, **signals):
        results = Results.of(read_shot(samples / name, ShotOptions(signals=signals)).shot)
        return results, predict(BUILT_IN, results, {})

    return classify


with_or_without_current = pytest.mark.parametrize("signals", [{}, {"ip": ""}], ids=["ip", "no ip"])


def share(intervals, event, start, end):
    return event_mask(intervals, event, milliseconds(start, end)).mean()


def frequency(results, start, end):
    track = results[EVIDENCE].track
    return np.nanmedian(track.frequency[(start < track.times) & (track.times < end)]) / 1e3


@with_or_without_current
def test_mast_elms_are_no_sawteeth(classify, signals):
    _, timeline = classify("shots/17737.parquet", **signals)
    elms = instants(timeline.intervals, "ELM")
    assert elms[elms > 0.14] == pytest.approx(MAST_ELMS, abs=0.001)
    assert not {"ST", "crash", "LM"} & {found.event for found in timeline.intervals}
    for event in ("RTM", "ST", "LM", "crash"):
        assert share(timeline.cannot_tell, event, 0.37, 0.436) == 1


@pytest.mark.parametrize(("name", "time"), [("17737", 0.4479), ("12386", 0.3312)])
def test_mast_disruptions_are_those_of_ukaeas_table(classify, name, time):
    _, timeline = classify(f"shots/{name}.parquet")
    assert instants(timeline.intervals, "disruption") == pytest.approx([time], abs=0.001)


@with_or_without_current
def test_mast_modes_and_small_elms(classify, signals):
    results, timeline = classify("shots/12386.parquet", **signals)
    assert not {"ST", "crash"} & {found.event for found in timeline.intervals}
    assert share(timeline.intervals, "RTM", 0.23, 0.285) > 0.95
    assert share(timeline.intervals, "RTM", 0.29, 0.308) == 0
    assert share(timeline.intervals, "RTM", 0.312, 0.327) == 1
    spans = (0.23, 0.234), (0.276, 0.282), (0.312, 0.317), (0.325, 0.328)
    assert [frequency(results, *span) for span in spans] == pytest.approx([11, 18, 11, 2.5], abs=1)
    elms = instants(timeline.intervals, "ELM")
    assert 18 <= len(elms) <= 30 and elms[0] > 0.263 and elms[-1] < 0.317


@with_or_without_current
def test_vest_mode(classify, signals):
    results, timeline = classify("shots/39915.csv", **signals)
    (mode,) = timeline.intervals
    assert mode.event == "RTM"
    assert 0.308 <= mode.start <= 0.3105 and 0.318 <= mode.end <= 0.329
    assert [frequency(results, 0.310, 0.312), frequency(results, 0.316, 0.318)] == pytest.approx(
        [12.5, 8], abs=1
    )
    assert share(timeline.cannot_tell, "ST", 0.31, 0.327) == 1


@with_or_without_current
def test_vest_interference_is_no_mode(classify, signals):
    _, timeline = classify("shots/39915.csv", mirnov="mirnov_noisy", **signals)
    assert all(found.start >= 0.308 and found.end <= 0.318 for found in timeline.intervals)
    assert share(timeline.intervals, "RTM", 0.311, 0.315) == 1


def test_globus_sawteeth_and_mode(classify):
    results, timeline = classify("machines/globus_38515.parquet", sxr="signal75")
    assert share(timeline.intervals, "ST", 0.164, 0.198) > 0.7
    assert np.median(np.diff(results[EVIDENCE].crashes.times)) == pytest.approx(0.0015, rel=0.15)
    assert share(timeline.intervals, "RTM", 0.202, 0.215) == 1
    assert "LM" not in {found.event for found in timeline.intervals}


def test_a_broadband_burst_on_asdex_upgrade_is_no_mode(classify):
    assert classify("machines/aug_23418.sav", mirnov="data")[1].intervals == ()


def test_a_refit_on_two_real_shots_recovers_what_was_marked_in_them(classify):
    """The marks need not be right: a lab may count as sawteeth what the shipped model does not."""
    marks = {"17737": Interval(0.3, 0.365, "ST"), "12386": Interval(0.19, 0.225, "ST")}
    reviews = []
    for name, mark in marks.items():
        results, _ = classify(f"shots/{name}.parquet")
        reviews.append(Review(results, [mark], {"ST": [results.subject.span]}))
    models = refit_models(BUILT_IN, reviews).models
    for review in reviews:
        teeth = [i for i in predict(BUILT_IN, review.results, models).intervals if i.event == "ST"]
        (mark,) = review.intervals
        edges = [edge for found in teeth for edge in (found.start, found.end)]
        assert edges == pytest.approx([mark.start, mark.end], abs=0.003)
