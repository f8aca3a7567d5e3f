import numpy as np
import pytest

from fluxmark.science.shots.simulation.campaign import simulate_shot
from fluxmark.science.shots.simulation.conditions import CROWDED, WIDE
from fluxmark.science.shots.timeline import event_mask, event_masks, milliseconds

EVENTS = ("RTM", "ST", "LM")


def test_a_shot_is_repeatable_and_marked_as_simulated():
    shot, again, other = (simulate_shot(seed, 7).shot for seed in (1, 1, 2))
    assert (shot.name, shot.simulated, shot.signal("sxr").rate) == ("sim-0007", True, 500e3)
    assert {signal.values.dtype for signal in shot.signals.values()} == {np.dtype(np.float32)}
    assert shot.signal("sxr").values.tobytes() == again.signal("sxr").values.tobytes()
    assert shot.signal("sxr").values.tobytes() != other.signal("sxr").values.tobytes()


def test_the_campaign_has_the_papers_centres_and_shares_of_time(campaign):
    samples, _, truth = campaign
    rows = np.concatenate([shot.matrix(["sxr", "rotation", "mirnov"]) for shot in samples])
    masks = np.concatenate(
        [event_masks(marks, EVENTS, shot.times) for shot, marks in zip(samples, truth, strict=True)]
    )
    assert masks.mean(axis=0) == pytest.approx([0.27, 0.59, 0.14], abs=0.07)
    centres = np.array([np.nanmedian(rows[mask], axis=0) for mask in masks.T])
    paper = [[0.33, -4.5, 1.41], [0.55, -13.6, 0.20], [0.20, 14.9, 0.17]]
    assert (np.abs(centres - paper) < [0.06, 4, 0.12]).all()


def test_wide_conditions_have_quiet_time_coexistence_and_missing_signals():
    states, roles = set(), set()
    for index in range(25):
        made = simulate_shot(5, index, WIDE)
        times = milliseconds(made.truth[0].start, made.truth[-1].end) if made.truth else np.empty(0)
        states |= {tuple(np.array(EVENTS)[row]) for row in event_masks(made.truth, EVENTS, times)}
        roles.add(frozenset(made.shot.roles))
        assert event_mask(made.truth, "ST", made.crash_times).all()
    assert states >= {(), ("RTM",), ("ST",), ("LM",), ("RTM", "ST")}
    assert all(
        any(role not in some for some in roles) for role in ("sxr", "mirnov", "rotation", "ip")
    )


def test_crowded_shots_have_every_kind_of_point_event_inside_the_plasma():
    made = [simulate_shot(5, index, CROWDED) for index in range(8)]
    assert {i.event for each in made for i in each.point_events} == {"crash", "ELM", "disruption"}
    for each in made:
        times = [interval.start for interval in each.point_events]
        assert (np.interp(times, each.plasma.times, each.plasma.current) > 0.05).all()
