"""The options of work on stored plots, for the command, REST and Python alike."""

from typing import Annotated, Any, Literal

from pydantic import Field

from fluxmark.formats.options import Options, Typed
from fluxmark.formats.orbits.options import MOST_FIELD_PERIODS, AnchorOptions
from fluxmark.science.orbits.physics.transform import MOST_ADDED_TURNS
from fluxmark.science.orbits.plot import SectionAngle


class TransformChange(AnchorOptions):
    """Only what is given changes. A rough value of null takes the stored one away."""

    field_periods: int | None = Field(
        None, ge=1, le=MOST_FIELD_PERIODS, description="The punctures per toroidal turn."
    )
    section: Annotated[SectionAngle, Typed("phi|theta")] = Field(
        "phi", description="The angle that is constant on the section."
    )

    def changes(self) -> dict[str, Any]:
        rough = set(AnchorOptions.model_fields)
        changes = self.model_dump(exclude_unset=True, exclude=rough)
        return changes | {"anchor": self.anchor} if rough & self.model_fields_set else changes


class PlotChange(TransformChange):
    added_turns: int | None = Field(
        None,
        ge=-MOST_ADDED_TURNS,
        le=MOST_ADDED_TURNS,
        description="Chooses one of the candidates for ι.",
    )
    time: float | None = Field(None, description="Its time, or other parameter, in a series.")


class EvaluationOptions(Options):
    feature_set: Annotated[Literal["paper", "all"], Typed("paper|all", "set")] = Field(
        "paper", description="The features to use; by default the paper's."
    )
    seed: int = Field(0, ge=0, lt=2**31, description="The same seed gives the same result.")
    dataset_id: int | None = Field(None, ge=0, lt=2**31, description="Only this dataset.")
