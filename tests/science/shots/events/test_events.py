import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.science.results import Results
from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.judging.judges import judge
from fluxmark.science.shots.events.predicting import predict, summary
from fluxmark.science.shots.events.sawteeth.crashes import STEPS
from fluxmark.science.shots.kmeans.clusters import cluster_timeline
from fluxmark.science.shots.kmeans.fitting import fit_clusters
from fluxmark.science.shots.kmeans.samples import sample_shot
from fluxmark.science.shots.shot import Shot, Signal, single_channels
from fluxmark.science.shots.timeline import Interval, event_masks

EVENTS = ("RTM", "ST", "LM")


@pytest.fixture
def locking(make):
    """The paper's Figure 1: a mode locks at 0.1 s, unlocks at 0.16 s, and yields to sawteeth."""
    level = 0.33 + 0.1 * (make.approach(0.16) - make.approach(0.1)) + 0.2 * make.approach(0.2)
    modes = make.mode(0.0, 0.1, slowing=0.008) + make.mode(0.16, 0.2, spin_up=0.005)
    return {
        "sxr": level * (1 + 0.15 * make.teeth(0.0017, 0.2)) + make.noise(0.005),
        "mirnov": 1.4 * modes + make.noise(0.05),
    }


def near(**spans):
    return {event: pytest.approx(edges, abs=0.001) for event, edges in spans.items()}


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (1e-12, 0), (-3e9, 0), (1, 0.1)])
def test_a_lock_is_found_without_rotation_at_any_gain(make, locking, gain, offset):
    spans = make.spans(**{role: gain * values + offset for role, values in locking.items()})
    assert spans == near(RTM=[0, 0.1, 0.16, 0.2], LM=[0.1, 0.16], ST=[0.2, 0.3])
    assert spans["RTM"][1:3] == spans["LM"]


def test_the_reasons_and_the_summary_give_the_numbers(make, locking):
    results = make.results(**locking)
    intervals = predict(BUILT_IN, results, {}).intervals
    rotating, locked, _, teeth = (each for each in intervals if each.event in EVENTS)
    assert "4.0 kHz" in rotating.reason
    assert "stopped; soft X-ray fell by" in locked.reason
    assert "1.7 ms apart" in teeth.reason
    values = summary(BUILT_IN, intervals, results)
    times = values["mode_onset"], values["locking_time"], values["unlocking_time"]
    assert times == pytest.approx((0, 0.1, 0.16), abs=0.001)
    rates = values["sawtooth_period"], values["mode_frequency"]
    assert rates == pytest.approx((0.0017, 4e3), rel=0.02)
    reviewed = summary(BUILT_IN, [Interval(0.25, 0.3, "LM"), Interval(0, 0.1, "gas")], results)
    assert {name for name, value in reviewed.items() if value} == {"mode_onset", "locking_time"}


def test_a_mode_is_born_locked_out_of_sawteeth(make):
    level = 0.55 + 0.3 * (make.approach(0.2) - make.approach(0.103))
    teeth = make.teeth(0.005, 0, 0.103) + make.teeth(0.005, 0.2)
    spans = make.spans(sxr=level * (1 + 0.1 * teeth) + make.noise(0.005), mirnov=make.noise(0.05))
    assert spans == near(ST=[0, 0.103, 0.2, 0.3], LM=[0.103, 0.2])


def test_heating_does_not_end_a_lock_that_the_rotation_still_shows(make):
    level = 0.5 - 0.25 * make.approach(0.06) + 0.2 * make.approach(0.14, 0.012)
    level += 0.5 * make.approach(0.22)
    teeth = make.teeth(0.003, 0, 0.06) + make.teeth(0.003, 0.22)
    locked = make.during(0.06, 0.22)[2000::4000]
    spans = make.spans(
        sxr=level * (1 + 0.1 * teeth) + make.noise(0.005),
        mirnov=make.noise(0.05),
        rotation=Signal(np.where(locked, 15, -14) + make.noise(1)[:15], 0.01, 50),
        rmp=4 * make.during(0.04, 0.21) + make.noise(0.02),
    )
    assert spans["LM"] == pytest.approx([0.06, 0.22], abs=0.002)


def test_a_mode_that_fades_has_not_locked(make):
    mirnov = make.mode(0, 0.2) * np.interp(make.times, [0.1, 0.11], [1, 0]) + make.noise(0.05)
    spans = make.spans(sxr=0.4 + 0.1 * make.approach(0.11) + make.noise(0.005), mirnov=mirnov)
    assert spans == near(RTM=[0, 0.11])


def test_a_slow_locked_mode_signal_shows_a_lock_by_itself(make):
    field = make.approach(0.1, 0.001) - make.approach(0.2, 0.001) + make.noise(0.02)
    spans = make.spans(locked_mode=Signal(field[::200], 0, 1e3))
    assert spans == {"LM": pytest.approx([0.1, 0.2], abs=0.002)}


def test_quiet_plasma_has_no_event_and_nothing_hidden(make):
    timeline = make.timeline(sxr=1 + make.noise(0.02), mirnov=make.noise(0.05))
    assert (timeline.intervals, timeline.cannot_tell) == ((), ())


def test_slow_signals_cannot_tell(make, locking):
    timeline = make.timeline(
        sxr=Signal(locking["sxr"][::200], 0, 1e3), mirnov=Signal(locking["mirnov"][::40], 0, 5e3)
    )
    assert timeline.intervals == ()
    assert sorted(part.event for part in timeline.cannot_tell) == sorted(EVENTS)
    assert all("too slowly" in part.reason for part in timeline.cannot_tell)


@pytest.mark.parametrize(("value", "cause"), [(2.0, "saturated"), (np.nan, "gap")])
def test_a_blind_stretch_cannot_tell_only_what_it_hides(make, value, cause):
    sxr = np.where(make.during(0.1, 0.2), value, 1 + 0.2 * make.teeth(0.004) + make.noise(0.01))
    timeline = make.timeline(sxr=sxr, mirnov=make.noise(0.05))
    (unseen,) = (part for part in timeline.cannot_tell if part.event != "LM")
    assert (unseen.event, unseen.start, unseen.end) == ("ST", 0.1, 0.2)
    assert cause in unseen.reason
    assert [found.event for found in timeline.intervals] == ["ST", "ST"]


def test_it_makes_a_third_of_k_means_errors_at_most(campaign):
    def wrong(timeline, truth, times):
        found, true, unseen = (
            event_masks(part, EVENTS, times)
            for part in (timeline.intervals, truth, timeline.cannot_tell)
        )
        return ((found != true) & ~unseen).any(axis=1).sum()

    fit, ours, theirs = fit_clusters(campaign[0]), 0, 0
    for samples, results, truth in list(zip(*campaign, strict=True))[:30]:
        ours += wrong(predict(BUILT_IN, results, {}), truth, samples.times)
        theirs += wrong(cluster_timeline(fit, samples), truth, samples.times)
    assert ours <= theirs / 3


def test_features_unlike_any_in_training_lower_the_confidence(make):
    results = make.results(sxr=1 + 0.2 * make.teeth(0.01) + make.noise(0.005))
    steps = results[STEPS]
    # No tree asks about a significance so high, so only the range of training can object to it.
    odd = {**steps.features, "significance": steps.features["significance"] + 5}
    usual, doubted = (judge(results, "crash", table)[0].max() for table in (steps.features, odd))
    assert 0.5 < doubted < 0.8 and usual > 0.95


@st.composite
def odd_signals(draw):
    random = np.random.default_rng(draw(st.integers(0, 99)))
    length = draw(st.sampled_from([1, 2, 30, 700, 6000]))
    values = random.standard_normal(length).cumsum() * draw(st.sampled_from([0, 1e-9, 1, 1e18]))
    values[random.random(length) < draw(st.sampled_from([0, 0, 0.1, 0.9, 1]))] = draw(
        st.sampled_from([np.nan, np.inf])
    )
    start, rate = draw(st.floats(-0.02, 0.02)), draw(st.sampled_from([2e3, 9e3, 2e4, 1e5, 1e6]))
    uneven = start + np.cumsum(random.exponential(1 / rate, length) + 1e-9)
    return draw(
        st.sampled_from([Signal(values, start, rate), Signal(values, uneven[0], rate, uneven)])
    )


@pytest.mark.filterwarnings("error")
@given(
    st.dictionaries(
        st.sampled_from(
            ["sxr", "mirnov", "ip", "rotation", "locked_mode", "dalpha", "density", "rmp"]
        ),
        odd_signals(),
        min_size=1,
    )
)
def test_any_signals_give_a_sound_timeline(signals):
    shot = Shot("odd", signals, single_channels({role: role for role in signals}))
    results = Results.of(shot)
    timeline = predict(BUILT_IN, results, {})
    assert all(each.start <= each.end and 0 < each.confidence < 1 for each in timeline.intervals)
    assert summary(BUILT_IN, timeline.intervals, results)
    assert all(
        len(values) == len(samples.times)
        for samples in [sample_shot(shot)]
        for values in samples.values.values()
    )


def test_classifying_imports_nothing_slow():
    modules = "fluxmark.science.shots.events.built_in, fluxmark.science.shots.kmeans.clusters"
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sklearn", "scipy.signal", "scipy.stats"} & set(loaded)
