"""The modes and the runs of sawteeth together, as each helps to place the other's edges."""

from dataclasses import dataclass

from fluxmark.science.results import Result
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.events.plasma import PLASMA, SXR
from fluxmark.science.shots.events.rotating_mode.episodes import TRACKS, Episode, find_episodes
from fluxmark.science.shots.events.rotating_mode.oscillations import OSCILLATIONS
from fluxmark.science.shots.events.sawteeth.crashes import STEPS, TRAINS
from fluxmark.science.shots.events.sawteeth.emission import EMISSION
from fluxmark.science.shots.events.sawteeth.reach import Sawteeth, span_sawteeth
from fluxmark.science.shots.shot import Shot
from fluxmark.science.shots.timeline import millisecond_edges, runs


@dataclass(frozen=True)
class Activity:
    episodes: list[Episode]
    sawteeth: list[Sawteeth]
    limits: list[float]  # where a pulse, a flat-top or a signal's view begins or ends


def _find_activity(results: ShotResults) -> Activity:
    plasma, emission, episodes = results[PLASMA], results[EMISSION], find_episodes(results)
    edges = millisecond_edges(plasma.times).tolist()
    blind = [*runs(results[SXR].blind), *runs(results[OSCILLATIONS].probe.blind)]
    limits = [edges[end] for run in blind for end in run]
    limits += [
        end for span in (*plasma.discharge.pulses, *plasma.discharge.flat_tops) for end in span
    ]
    if emission is None:
        return Activity(episodes, [], limits)
    steps = results[STEPS].starts
    sawteeth, episodes = span_sawteeth(emission, steps, results[TRAINS], episodes, limits)
    return Activity(episodes, sawteeth, limits)


ACTIVITY: Result[Shot, Activity] = Result("activity", 2, _find_activity, (TRACKS,))
