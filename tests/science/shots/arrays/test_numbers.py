"""Mode numbers are right, or they are not given."""

from dataclasses import replace

import numpy as np
import pytest

from fluxmark.science.results import Results
from fluxmark.science.shots.arrays.mirnov.lines import ArrayModes
from fluxmark.science.shots.arrays.mirnov.survey import ARRAY_MODES
from fluxmark.science.shots.arrays.simulation import FAULTS, PROBE_ANGLES
from fluxmark.science.shots.shot import Signal
from tests.support.arrays import RATE, mode, pickup, probes, shot_of, swept

EVEN_POLOIDAL = tuple((0, theta) for theta in range(0, 360, 30))


def survey(sensors):
    return Results.of(shot_of(mirnov=sensors))[ARRAY_MODES].survey


def numbers(sensors):
    modes = sorted(survey(sensors).lines, key=lambda line: line.frequency)
    return [(line.m, line.n) for line in modes if line.is_mode]


@pytest.mark.parametrize("seed", range(8))
def test_two_modes_beside_pickup_with_a_faulty_probe(seed):
    second, fault = [(3, 2), (4, 3), (3, 1), (5, 2)][seed // 2], FAULTS[seed % 4]
    waves = replace(mode(2, 1, 4e3), harmonic=0.3), mode(*second, 11e3, 0.2), pickup(17e3)
    found = survey(probes(*waves, fault=fault, seed=seed))
    lines = sorted(found.lines, key=lambda line: line.frequency)
    assert [(line.kind, line.m, line.n) for line in lines] == [
        ("tearing", 2, 1),
        ("harmonic", 4, 2),
        ("tearing", *second),
        ("pickup", None, None),
    ]
    assert (lines[0].start, lines[0].end) == pytest.approx((0.02, 0.1), abs=0.0011)
    assert lines[0].frequency == pytest.approx(4e3, rel=0.04)
    assert lines[0].amplitude == pytest.approx(1, rel=0.2)
    assert len(found.faults) == (2 if fault == "copy" else 1)


def test_a_mode_under_anothers_harmonic_is_parted_from_it():
    steady = swept(2, 1, (0.02, 0.1), (4000, 4100))
    hidden = swept(3, 2, (0.02, 0.1), (8250, 8450), 0.3)
    assert numbers(probes(replace(steady, harmonic=0.3), hidden)) == [(2, 1), (3, 2)]


def test_modes_keep_their_numbers_as_their_frequencies_cross():
    waves = swept(2, 1, (0.01, 0.11), (3e3, 9e3)), swept(3, 2, (0.01, 0.11), (10e3, 4e3), 0.3)
    lines = survey(probes(*waves)).lines
    assert sorted((line.m, line.n, round(line.end - line.start, 2)) for line in lines) == [
        (2, 1, 0.1),
        (3, 2, 0.1),
    ]


@pytest.mark.parametrize(
    ("angles", "wave", "told"),
    [
        (PROBE_ANGLES[:6], (2, 1), (None, 1)),
        (EVEN_POLOIDAL, (3, 2), (3, None)),
        (((0, 0), (180, 0)), (2, 1), (None, None)),
        # At right angles, n = 3 has the phases of n = 1 turning the other way.
        ((*EVEN_POLOIDAL, (90, 0), (180, 0), (270, 0)), (4, 3), (4, None)),
        ((*PROBE_ANGLES[:6], *((45, theta) for theta in range(-40, 41, 10))), (3, 1), (None, 1)),
    ],
)
def test_what_the_array_cannot_tell_is_not_given(angles, wave, told):
    assert numbers(probes(mode(*wave, 5e3), angles=angles)) == [told]


def test_rings_that_state_one_angle_alone_and_probes_with_none():
    sensors = probes(mode(3, 2, 5e3))
    rings = [
        (replace(channel, **{"theta" if at < 6 else "phi": None}), signal)
        for at, (channel, signal) in enumerate(sensors)
    ]
    assert numbers(rings) == [(3, 2)]
    assert numbers([(replace(c, phi=None, theta=None), s) for c, s in sensors]) == [(None, None)]


def test_gains_offsets_gaps_and_time_bases_change_nothing():
    sensors, random = probes(mode(2, 1, 5e3)), np.random.default_rng(0)
    spoiled = []
    for at, (channel, signal) in enumerate(sensors):
        values = (signal.values + 40) * np.float32(10 ** random.uniform(-12, 12))
        values[random.integers(len(values) - 300) :][:300] = np.nan
        late, stride = 7 * (at % 4), 1 + at % 3 // 2
        spoiled.append((channel, Signal(values[late::stride], late / RATE, RATE / stride)))
    assert numbers(spoiled) == [(2, 1)]


def test_many_probes_wired_in_reverse():
    sensors = [
        (channel, replace(signal, values=-signal.values if at % 3 == 1 else signal.values))
        for at, (channel, signal) in enumerate(probes(mode(2, 1, 5e3)))
    ]
    assert numbers(sensors) == [(2, 1)]


def test_slow_modes_halts_and_aliases():
    (slow,) = survey(probes(swept(2, 1, (0.01, 0.11), (600, 450)))).lines
    assert (slow.m, slow.n, slow.frequency) == (2, 1, pytest.approx(525, rel=0.05))
    (halting,) = survey(probes(swept(2, 1, (0.02, 0.07, 0.08), (5e3, 5e3, 0)))).lines
    assert halting.stops and halting.end == pytest.approx(0.08, abs=0.001)
    (aliased,) = survey(probes(swept(2, 1, (0.01, 0.11), (30e3, 99e3)))).lines
    assert not aliased.stops and aliased.frequency > RATE / 2


def test_noise_and_one_ringing_cable_are_no_modes():
    assert survey(probes()).lines == []
    sensors = probes()
    sensors[3] = probes(mode(2, 1, 5e3))[3]
    assert numbers(sensors) == []


def test_a_survey_is_stored_whole():
    found = Results.of(shot_of(mirnov=probes(mode(2, 1, 5e3), pickup(9e3))))[ARRAY_MODES]
    stored = ArrayModes.from_arrays(found.to_arrays())
    assert stored.survey == found.survey
    assert [each.tolist() for each in stored.histories] == [e.tolist() for e in found.histories]
