"""What a taught model keeps beside its trees: the signals that it reads, and the event's scales."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Annotated, Self

import numpy as np
from pydantic import (
    BaseModel,
    Field,
    FiniteFloat,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from fluxmark.errors import BadInput
from fluxmark.science.arrays import Floats
from fluxmark.science.learning.model import Model
from fluxmark.science.shots.teaching.digest import FINEST_STEP, Digest
from fluxmark.science.shots.teaching.features import SHAPES, Feature, measure
from fluxmark.science.shots.teaching.patches import SHAPE, Patches, likeness, scaled
from fluxmark.science.shots.teaching.tracks import AS_RECORDED, TRACKS, Grid, Variation, tracks_of

FEATURE_VERSION = 1
MAX_WIDTH = 1000
Steps = Annotated[int, Field(ge=1, le=MAX_WIDTH)]
Column = tuple[str, str, str, Steps]  # a signal, one of its tracks, a shape, and its width


class Scales(BaseModel, frozen=True):
    instant: bool
    step: float = Field(ge=FINEST_STEP, le=1000)  # s
    longest: Steps  # no event lasts as long
    usual: Steps  # an event's length
    shortest: Steps  # an event's least length, or the least time between two instants

    def table(
        self,
        digests: Mapping[str, Digest],
        columns: Sequence[Column],
        grid: Grid,
        variation: Variation = AS_RECORDED,
    ) -> Floats:
        """(columns, steps). The columns of one signal stand together."""
        return np.vstack(
            [
                measure(
                    tracks_of(digests[signal], grid, variation),
                    [Feature(*column[1:]) for column in own],
                    self.longest,
                )
                for signal, own in groupby(columns, key=lambda column: column[0])
            ]
        )


class Template(BaseModel, frozen=True):
    """The mean patch of the examples in their main signal, and their lengths.

    Trees only know how an event differs from what they were shown. This also doubts whatever is
    unlike the examples in some other way.
    """

    signal: str
    scatter: list[PositiveFloat] = Field(min_length=SHAPE[0], max_length=SHAPE[0])
    patch: list[FiniteFloat] = Field(min_length=math.prod(SHAPE), max_length=math.prod(SHAPE))
    usual_likeness: FiniteFloat  # three in four examples are as like the mean of the others
    lengths: tuple[PositiveFloat, PositiveFloat]  # s, the least and the greatest

    def objection(self, patches: Patches, spans: Floats) -> Floats:
        """What to take from the trees' score of each span."""
        found = scaled(patches.at(spans), np.array(self.scatter))
        alike = likeness(found, np.reshape(self.patch, (1, *SHAPE)))[:, 0]
        lengths = np.diff(spans)[:, 0].clip(FINEST_STEP)
        octaves_off = np.log2(lengths / lengths.clip(*self.lengths))
        return (self.usual_likeness - alike).clip(-0.05) + 0.15 * octaves_off**2


class Recipe(BaseModel, frozen=True):
    scales: Scales
    columns: list[Column] = Field(min_length=1)
    roles: dict[str, str]  # of each signal that is read; empty for one without
    template: Template
    examples: PositiveInt  # how many events it learned from
    reason: str

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if {self.template.signal, *(column[0] for column in self.columns)} != self.roles.keys():
            raise ValueError("its columns read other signals than it names")
        for _, track, shape, width in self.columns:
            if track not in TRACKS or shape not in SHAPES or width > self.scales.longest:
                raise ValueError("a column cannot be measured")
        return self

    @classmethod
    def of(cls, model: Model) -> Self:
        with suppress(ValidationError):
            recipe = cls.model_validate(model.settings)
            if (len(recipe.columns), 2) == (len(model.features), len(model.classes)):
                return recipe
        raise BadInput("The model of a taught event type is damaged.")
