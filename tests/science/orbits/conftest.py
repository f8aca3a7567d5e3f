"""Orbits whose class and physics can be written down, independent of the simulator."""

import math

import numpy as np
import pytest

from fluxmark.science.orbits.classifier.models import default_model
from fluxmark.science.orbits.features.catalogue import FEATURE_NAMES
from fluxmark.science.orbits.geometry.frame import find_frame
from fluxmark.science.orbits.measurement import measure_orbit
from fluxmark.science.orbits.plot import CLASSES, LETTERS

GOLDEN = (math.sqrt(5) - 1) / 2


class Make:
    """Points about an axis at the origin, within a radius of about 1."""

    @staticmethod
    def points(z):
        return np.column_stack([z.real, z.imag])

    @classmethod
    def surface(cls, count=1500, rotation=1 - GOLDEN, radius=1.0):
        phase = math.tau * rotation * np.arange(count)
        return cls.points(radius * np.exp(1j * phase) * (1 + 0.05 * np.cos(2 * phase)))

    @classmethod
    def chain(cls, count=1500, turns=2, islands=5, width=0.08):
        step = np.arange(count)
        swing = math.tau * GOLDEN / 20 * step
        angle = math.tau * (turns * step + 0.3 * np.sin(swing)) / islands
        return cls.points((1 + width / 2 * np.cos(swing)) * np.exp(1j * angle))

    @classmethod
    def standard_map(cls, kick, angle, action, count=1500):
        z = np.empty(count, complex)
        for step in range(count):
            z[step] = (1 + action / 3) * np.exp(1j * math.tau * angle)
            action += kick / math.tau * math.sin(math.tau * angle)
            angle += action
            action = (action + 0.5) % 1 - 0.5 if kick > 1 else action
        return cls.points(z)

    @classmethod
    def separatrix(cls, count=1500):
        return cls.standard_map(0.5, 1e-4, 0.0, count)

    @classmethod
    def chaos(cls, count=1500):
        return cls.standard_map(3.0, 0.01, 0.0, count)

    @classmethod
    def of_class(cls, label, count=1500):
        makers = {
            "quasiperiodic": cls.surface,
            "separatrix": cls.separatrix,
            "island": cls.chain,
            "stochastic": cls.chaos,
        }
        return makers[label](count)

    @staticmethod
    def bean(points, bend=3.0):
        """Areas grow fourfold, and the unit circle is far from star-shaped."""
        x, y = points.T
        return np.column_stack([x - bend * y**2, 4 * y])


@pytest.fixture(scope="session")
def make():
    return Make


class Judge:
    @staticmethod
    def measurements(plot):
        frame = find_frame(plot)
        return [measure_orbit(orbit, frame, [len(orbit.points)])[0] for orbit in plot.orbits]

    @staticmethod
    def classes(measurements, model):
        table = np.array([measured.features for measured in measurements])
        return [CLASSES[best] for best in model.probabilities(table, FEATURE_NAMES).argmax(axis=1)]

    @classmethod
    def letters(cls, plot):
        """The default model's letter for each orbit, and - for one that is not judged."""
        measurements = cls.measurements(plot)
        labels = cls.classes(measurements, default_model())
        return "".join(
            LETTERS[label] if measured.judged else "-"
            for label, measured in zip(labels, measurements, strict=True)
        )


@pytest.fixture(scope="session")
def judge():
    return Judge
