"""The options of training, for the command and REST alike."""

from typing import Annotated, Literal

from pydantic import Field

from fluxmark.formats.options import Options, Typed


class RetrainOptions(Options):
    seed: int = Field(0, ge=0, lt=2**31, description="The same seed gives the same result.")
    with_simulated: bool = Field(
        False, description="Learn from the labels of simulated data too, beside real data."
    )


class OrbitTraining(RetrainOptions):
    feature_set: Annotated[Literal["paper", "all"], Typed("paper|all", "set")] = Field(
        "all", description="The features to use; by default all."
    )
    n_trees: Annotated[int, Typed("N", "trees")] = Field(
        60, ge=1, le=500, description="How many trees; by default 60."
    )
    criterion: Literal["gini", "infogain"] = Field("infogain", description="For the splits.")
    with_shipped: Annotated[bool, Typed("true|false")] = Field(
        True, description="Whether to build on the shipped training set; by default it does."
    )
