"""Each kind of fault and look-alike, from its file to its events."""

import numpy as np
import pytest

from fluxmark.formats.shots import ShotOptions, read_shot
from fluxmark.science.results import Results
from fluxmark.science.shots.events.built_in import BUILT_IN
from fluxmark.science.shots.events.evidence import EVIDENCE
from fluxmark.science.shots.events.predicting import predict, summary
from fluxmark.science.shots.timeline import doubt, instants
from tests.support import hard_shots

USUAL = {"ST": [0.15, 0.3], "RTM": [0.3, 0.38], "LM": [0.38, 0.45], "disruption": [0.45, 0.45]}
ANSWERS = {
    "usual": USUAL,
    "current_drifts": USUAL,
    "current_ends_in_sentinel": USUAL,
    "current_zero_from_250_ms": USUAL,
    "baseline_sinks": USUAL,
    "mirnov_coarse": {event: USUAL[event] for event in ("RTM", "LM", "disruption")},
    "one_row_twice": USUAL,
    "second_mode_hides_lock": USUAL | {"RTM": [0.15, 0.44]},
    "pickup_fades": {},
    "elms": {},
    "pellets": {},
    "beam_notches": {},
    "heating_off": {"ST": [0.15, 0.3]},
    "aliased_spin_up": {"RTM": [0.25, 0.35]},
    "mode_40_khz": {"RTM": [0.2, 0.4]},
    "mode_600_hz": {"RTM": [0.2, 0.4]},
    "white_noise": {},
    "sawteeth_500_ms": {"ST": [3, 15]},
}
MAY_BE_LOCKS = ("heating_off", "aliased_spin_up")


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    """The results and the timeline of each case."""
    folder, found = tmp_path_factory.mktemp("hard"), {}
    for name, _, frame in hard_shots.cases():
        frame.to_parquet(folder / "shot.parquet", index=False, compression=None)
        results = Results.of(read_shot(folder / "shot.parquet", ShotOptions()).shot)
        found[name] = results, predict(BUILT_IN, results, {})
    return found


@pytest.mark.parametrize("name", ANSWERS)
def test_it_matches_its_answer(found, name):
    spans = {}
    for each in found[name][1].intervals:
        doubted = name in MAY_BE_LOCKS and each.event == "LM" and each.confidence < 0.7
        if each.event not in ("crash", "ELM") and not doubted:
            spans.setdefault(each.event, []).extend((each.start, each.end))
    within = {"sawteeth_500_ms": 0.05, "mode_600_hz": 0.004}.get(name, 0.003)
    assert spans == {e: pytest.approx(edges, abs=within) for e, edges in ANSWERS[name].items()}
    assert len(instants(found[name][1].intervals, "ELM")) == (19 if name == "elms" else 0)
    assert bool(len(instants(found[name][1].intervals, "crash"))) == ("ST" in spans)


@pytest.mark.parametrize("name", MAY_BE_LOCKS)
def test_what_the_signals_cannot_decide_rises_in_the_order_of_doubt(found, name):
    assert doubt(found[name][1]) > 0.25 > doubt(found["usual"][1])


@pytest.mark.parametrize(("name", "frequency"), [("mode_40_khz", 38e3), ("mode_600_hz", 550)])
def test_a_mode_has_its_frequency(found, name, frequency):
    (mode,) = found[name][0][EVIDENCE].modes
    assert np.median(mode.frequency) == pytest.approx(frequency, rel=0.02)


def test_a_disruption_has_its_quenches_and_the_time_since_the_lock(found):
    results, timeline = found["current_drifts"]
    values = summary(BUILT_IN, timeline.intervals, results)
    # The current falls from 220 to 0 kA between 0.4505 and 0.455 s, from a flat-top of 200 kA.
    assert values["thermal_quench_time"] == pytest.approx(0.45, abs=2e-4)
    assert values["current_quench_time"] == pytest.approx(0.4505 + 0.0045 * 60 / 220, abs=3e-4)
    assert values["current_quench_duration"] == pytest.approx(0.0045 * 200 / 220, rel=0.1)
    assert values["lock_to_disruption"] == pytest.approx(0.07, abs=0.002)


def test_time_without_plasma_cannot_be_told(found):
    results, timeline = found["current_drifts"]
    for kind in BUILT_IN:
        unseen = [part for part in timeline.cannot_tell if part.event == kind.name]
        assert (unseen[0].start, unseen[-1].end) == results.subject.span
        assert unseen[-1].start < 0.46
