"""A whole plugin: one event type and one reader. Its entry point is in the folder beside it."""

import json

import numpy as np

from fluxmark.formats.shots import ShotReader, shot_from_arrays
from fluxmark.science.results import Result
from fluxmark.science.shots.events.event_type import Detector, EventType, SummaryValue
from fluxmark.science.shots.timeline import Interval, Timeline, runs


def read(path, options):
    signals = json.loads(path.read_text())
    return shot_from_arrays(path.stem, signals.pop("time"), signals, options)


def dense_spans(results):
    signal = results.subject.signal("density")
    if signal is None:
        return {"spans": np.empty((0, 2))}
    dense = np.array(runs(signal.values > 1.5 * np.median(signal.values))).reshape(-1, 2)
    return {"spans": signal.start + dense / signal.rate}


def find(results, model):
    spans = results[DENSE]["spans"].round(6).tolist()
    return Timeline([Interval(*span, "puff", 0.8, "the density is up by half") for span in spans])


def first_puff(intervals, results):
    return min((each.start for each in intervals if each.event == "puff"), default=None)


DENSE = Result("dense spans", 1, dense_spans)
PUFF = EventType(
    "puff",
    "gas puff",
    "#7a5c00",
    key="G",
    needs=("density",),
    detector=Detector(find, evidence=(DENSE,)),
    summaries=(SummaryValue("first_puff", "First puff", "s", first_puff),),
)
DECLARATIONS = [PUFF, ShotReader("puffs", read, suffixes=(".puffs",))]
