"""The options of work on stored shots, for the command, REST and Python alike."""

from typing import Annotated, Literal

from pydantic import Field

from fluxmark.formats.options import CommaSeparated, Options, Typed

Lane = Literal["best", "default", "kmeans", "review"]


class ShotFilter(Options):
    dataset_id: int | None = Field(None, description="Only this dataset.")
    name: str | None = Field(None, description="Part of the shot's name.")
    lane: Lane = Field("best", description="best is the reviewer's word, or else the model's.")
    event: str | None = Field(None, description="Has this event.")
    min_duration: float | None = Field(None, description="For over this many seconds.")
    max_duration: float | None = Field(None, description="For at most this many seconds.")
    sequence: str | None = Field(None, description="Events that start in this order: RTM,LM.")
    max_gap: float | None = Field(
        None, ge=0, description="Each of them starts at most this many seconds after the last ends."
    )
    mode: str | None = Field(None, description="Has a mode with this m/n: 2/1, or ?/1 for any m.")
    locks: bool | None = Field(None, description="Whether that mode locks.")
    state: Literal["unreviewed", "partial", "edited", "reviewed", "open"] | None = Field(
        None, description="Of its review; open is anything but reviewed."
    )
    min_doubt: float | None = Field(None, description="From 0 to 1.")
    set_aside: bool | None = Field(None, description="Whether k-means cannot use it.")
    measure: str | None = Field(None, description="Has this summary value, such as locking_time.")
    at_least: float | None = Field(None, description="The least value of the measure.")
    at_most: float | None = Field(None, description="The greatest value of the measure.")
    opinions: Literal["wanted", "differ"] | None = Field(
        None, description="Your blind second opinion is wanted, or reviewers differ."
    )
    sort: str = Field("name", description="name, doubt, duration, state or a summary value.")
    descending: bool = Field(False, description="Sort from the greatest.")


class ClusterSettings(Options):
    k: int = Field(3, ge=2, le=9, description="The number of clusters.")
    variables: Annotated[tuple[str, ...], CommaSeparated, Typed("ROLE,ROLE")] = Field(
        ("sxr", "rotation", "mirnov"), description="By default sxr,rotation,mirnov."
    )
    seed: int = Field(0, ge=0, lt=2**31, description="The same seed gives the same fit.")
    dataset_id: int | None = Field(None, ge=0, lt=2**31, description="Only this dataset.")


class LabelOptions(Options):
    overwrite: bool = Field(False, description="Replace labels that differ.")
    add_events: bool = Field(False, description="Take unknown events as new types.")
    reviewed: bool = Field(False, description="The file holds every event of its shots.")
    covers: Annotated[tuple[str, ...], CommaSeparated, Typed("NAME,NAME")] = Field(
        (), description="The file holds every event of these types in its shots."
    )
