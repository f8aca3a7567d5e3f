"""What arrays change in the events."""

from dataclasses import replace

import numpy as np
import pytest

from fluxmark import classify_shot
from fluxmark.science.results import Results
from fluxmark.science.shots.arrays.inversion import find_inversions
from fluxmark.science.shots.arrays.modes import Mode, find_modes
from fluxmark.science.shots.arrays.saddle import locked_field
from fluxmark.science.shots.arrays.simulation import record_chords, record_loops, teeth
from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.predicting import predict
from fluxmark.science.shots.shot import Channel, Signal
from fluxmark.science.shots.timeline import Timeline, event_mask, milliseconds
from tests.support.arrays import TIMES, mode, pickup, probes, shot_of, swept, two_mode_shot


def rotating(*waves):
    found = predict(BUILT_IN, Results.of(shot_of(mirnov=probes(*waves))), {})
    return [(each.start, each.end) for each in found.intervals if each.event == "RTM"]


def test_kinks_and_wandering_pickup_are_no_tearing_modes():
    assert rotating(mode(1, 1, 9e3), pickup(14e3), swept(0, 0, (0.03, 0.09), (4e3, 5e3))) == []
    (found,) = rotating(mode(1, 1, 9e3), mode(2, 1, 4e3, 0.1, during=(0.04, 0.08)))
    assert found == pytest.approx((0.04, 0.08), abs=0.0011)


def test_every_event_of_a_shot_with_arrays():
    simulated = two_mode_shot()
    found = predict(BUILT_IN, Results.of(simulated.shot), {})
    times = milliseconds(*simulated.shot.span)
    for event in ("RTM", "LM", "ST"):
        ours, known = (
            event_mask(each, event, times) for each in (found.intervals, simulated.truth)
        )
        assert known.any() and np.sum(ours != known) <= 4


def test_sawteeth_from_ece_alone():
    shot = two_mode_shot().shot
    roles = {"ece" if role == "sxr" else role: its for role, its in shot.roles.items()}
    found = predict(BUILT_IN, Results.of(replace(shot, roles=roles)), {})
    (train,) = (each for each in found.intervals if each.event == "ST")
    assert (train.start, train.end) == pytest.approx((0.38, 0.534), abs=0.005)


@pytest.mark.parametrize("seed", range(3))
def test_the_locked_field_and_its_phase_beside_the_coils(seed):
    times = np.arange(0, 0.5, 2e-4)
    turns = 0.25 + 300 * np.minimum(times - 0.3, 0)
    field, coil = 0.5 * ((times > 0.2) & (times < 0.4)), np.clip((times - 0.1) * 60, 0, 4)
    loops = record_loops(np.random.default_rng(seed), times, field, turns, coil)
    rmp = Channel("rmp"), Signal(coil, 0, 5e3)
    found = locked_field(shot_of(saddle=loops, rmp=[rmp]))
    (span,) = found.spans
    assert span == pytest.approx((0.3, 0.4), abs=0.002)
    assert found.during(0.31, 0.39).mean() == pytest.approx(0.5j, abs=0.03)
    assert not locked_field(shot_of(saddle=loops[::2])).has_phase


@pytest.mark.parametrize(("loss", "is_lock"), [(0, False), (0.3, True)])
def test_a_field_on_the_loops_is_a_lock_only_if_the_plasma_responds(loss, is_lock):
    random, times = np.random.default_rng(0), np.arange(0, 0.5, 5e-5)
    field = 0.5 * ((times > 0.2) & (times < 0.35))
    loops = record_loops(random, times, field, 0 * times, 0 * times)
    sxr = Signal(1 - 2 * loss * field + random.normal(0, 0.005, len(times)), 0, 2e4)
    found = predict(BUILT_IN, Results.of(shot_of(saddle=loops, sxr=[(Channel("sxr"), sxr)])), {})
    (part,) = (each for each in (*found.intervals, *found.cannot_tell) if each.event == "LM")
    assert (part.start, part.end) == pytest.approx((0.2, 0.35), abs=0.002)
    assert (part in found.intervals) == is_lock == ("coil" not in part.reason)


def test_a_field_that_no_other_signal_can_confirm_is_unsure():
    times = np.arange(0, 0.5, 2e-4)
    field = 0.5 * ((times > 0.2) & (times < 0.35))
    loops = record_loops(np.random.default_rng(0), times, field, 0 * times, 0 * times)
    (lock,) = predict(BUILT_IN, Results.of(shot_of(saddle=loops)), {}).intervals
    assert lock.confidence < 0.7 and "coil" in lock.reason


@pytest.mark.parametrize(("frequency", "is_sure"), [(20e3, True), (46e3, False)])
def test_a_mode_faster_than_a_plasma_rotates_may_be_alfvenic(frequency, is_sure):
    shot = shot_of(mirnov=probes(mode(2, 1, frequency)))
    (found,) = predict(BUILT_IN, Results.of(shot), {}).intervals
    assert (found.confidence > 0.9) == is_sure == ("Alfvén" not in found.reason)


def test_a_crash_inverts_and_an_elm_does_not():
    crashes, elms = np.arange(0.02, 0.06, 0.005), np.arange(0.072, 0.11, 0.006)
    level = np.clip(TIMES / 0.01, 0, 1)
    edge = teeth(TIMES, elms, 0.3)
    chords = record_chords(
        np.random.default_rng(0), TIMES, level * (1 + edge / 6), teeth(TIMES, crashes), edge
    )
    found = find_inversions(shot_of(sxr=chords))
    assert found.crashes == pytest.approx(crashes, abs=2e-4)
    assert found.edge_drops == pytest.approx(elms, abs=2e-4)


def test_the_real_vest_mode_has_no_n(samples):
    result = classify_shot(samples / "machines" / "vest_39915_imas.nc")
    modes = result.modes
    assert modes.n.isna().all() and modes.frequency.between(7e3, 14e3).all()
    assert (modes.start.min(), modes.end.max()) == pytest.approx((0.310, 0.327), abs=0.002)
    assert "n needs probes at other toroidal angles" in modes.reason[0]
    assert result.mode_track(0).frequency[0] == pytest.approx(12e3, rel=0.1)


def test_a_correction_outlasts_the_mode_that_it_named():
    results = Results.of(shot_of(mirnov=probes(mode(2, 1, 4e3))))
    near = Mode(0.022, 0.097, 4100, None, 3, 1, source="review")
    gone = Mode(0.105, 0.115, 9000, None, 3, 2, source="review")
    modes = find_modes(results, Timeline(), [near, gone])
    assert [(each.m, each.n, each.line) for each in modes] == [(3, 1, 0), (3, 2, None)]
