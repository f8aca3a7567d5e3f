"""The peer of the teaching benchmark: MiniRocket with a ridge classifier, on a sliding window.

It is told the right signal. It gets shifted copies of each event and twenty times as many
background windows, with which it does better than with one of each.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import RidgeClassifierCV
from sklearn.preprocessing import StandardScaler
from sktime.transformations.panel.rocket import MiniRocket

from fluxmark.science.arrays import Floats
from fluxmark.science.shots.shot import Signal
from fluxmark.science.shots.timeline import Interval, runs

KERNELS = 2016
INSTANT_WINDOW = 0.008  # s
LONGEST_WINDOW = 2000  # samples; a longer one is thinned
BACKGROUND = 20


class MiniRocketDetector:
    def __init__(self, event: str, reviewed: Sequence[tuple[Signal, Sequence[Interval]]]) -> None:
        self.event, rng = event, np.random.default_rng(0)
        self.length = np.median([e.end - e.start for _, events in reviewed for e in events])
        self.window = 1.25 * self.length or INSTANT_WINDOW
        self.stride = self.length / 6 or 0.001
        windows, labels = [], []
        for signal, events in reviewed:
            middles = np.array([(each.start + each.end) / 2 for each in events])
            inside = (middles[:, None] + self.stride * np.array([-0.5, 0, 0.5])).ravel()
            anywhere = rng.uniform(signal.start, signal.end, BACKGROUND * len(inside))
            reach = np.array([each.end - each.start for each in events]) / 2 + 2 * self.stride
            outside = anywhere[(np.abs(anywhere[:, None] - middles) > reach).all(axis=1)]
            windows.append(self._windows(signal, np.concatenate([inside, outside])))
            labels += [True] * len(inside) + [False] * len(outside)
        self.rocket = MiniRocket(num_kernels=KERNELS, random_state=0)
        features = np.asarray(self.rocket.fit_transform(np.concatenate(windows)))
        self.scaler = StandardScaler().fit(features)
        self.ridge = RidgeClassifierCV(alphas=np.logspace(-3, 3, 10))
        self.ridge.fit(self.scaler.transform(features), labels)

    def find(self, signal: Signal) -> list[Interval]:
        times = np.arange(signal.start, signal.end, self.stride)
        features = np.asarray(self.rocket.transform(self._windows(signal, times)))
        scores = self.ridge.decision_function(self.scaler.transform(features))
        found: list[Interval] = []
        for first, last in runs(scores > 0):
            middle = np.average(times[first:last], weights=scores[first:last])
            half = max(self.length, times[last - 1] - times[first]) / 2 if self.length else 0
            if not found or middle - half > found[-1].end:
                found.append(Interval(middle - half, middle + half, self.event))
        return found

    def _windows(self, signal: Signal, middles: Floats) -> Floats:
        values = np.nan_to_num(signal.values, nan=np.nanmedian(signal.values))
        values = values / (np.median(np.abs(np.diff(values))) or values.std() or 1)
        count = max(round(self.window * signal.rate), 9)
        offsets = np.arange(0, count, 1 + count // LONGEST_WINDOW) - count // 2
        places = np.rint((middles - signal.start) * signal.rate).astype(int)
        windows = values.take(places[:, None] + offsets, mode="clip")
        return (windows - windows.mean(axis=1, keepdims=True)).astype(np.float32)[:, None]
