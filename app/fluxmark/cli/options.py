"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

Command = Callable[..., None]

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, folders or zips.")]
NewFile = Annotated[Path, typer.Option("--output", "-o", help="A new file.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="A new file; by default standard output.")
]
IntoDataset = Annotated[str | None, typer.Option(help="The dataset to add them to.")]
OfDataset = Annotated[str | None, typer.Option(help="Only this dataset.")]
ModelName = Annotated[str, typer.Option(help="A built-in model, a run's name, or a model file.")]
Seed = Annotated[int, typer.Option(min=0, help="The same seed gives the same result.")]
Note = Annotated[str, typer.Option(help="Kept with the label.")]
Base = Annotated[
    int | None, typer.Option(help="The newest event you have seen; needed to replace a label.")
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace labels that differ.")]
Limit = Annotated[int, typer.Option(min=1, help="At most this many.")]


def taking(build: Callable[..., Any]) -> Callable[[Command], Command]:
    """Gives a command the options of `build`, and calls it with their result as `options`."""
    shared = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]

        @wraps(command)
        def wrapper(**given: Any) -> None:
            options = build(**{name: given.pop(name) for name in shared})
            command(options=options, **given)

        parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
        wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {p.name: p.annotation for p in parameters}
        return wrapper

    return decorate


def _text(description: str, metavar: str) -> Any:
    return typer.Option(help=description, metavar=metavar)


def plot_options(
    axis: Annotated[str | None, _text("The magnetic axis; by default estimated.", "R,Z")] = None,
    plane: Annotated[int | None, typer.Option(help="Which section, counted from 0.")] = None,
    field_periods: Annotated[
        int | None, typer.Option(help="Merges planes. Without planes: punctures per turn.")
    ] = None,
    coordinates: Annotated[
        Literal["cartesian", "polar", "slab"] | None, typer.Option(help="What the two columns are.")
    ] = None,
    columns: Annotated[str | None, _text("Names, or positions from 0.", "[ORBIT,]R,Z")] = None,
    array_order: Annotated[str | None, _text("Such as points,orbits,coordinates.", "AXES")] = None,
    angle_unit: Annotated[Literal["rad", "deg"] | None, typer.Option(help="Of angles.")] = None,
    single_orbit: Annotated[
        bool, typer.Option("--single-orbit", help="A table without ids is one orbit.")
    ] = False,
    reader: Annotated[str | None, _text("The format, if it is mistaken.", "NAME")] = None,
) -> Any:
    from fluxmark.services.orbits.previews import plot_options

    return plot_options(
        axis,
        plane,
        field_periods,
        coordinates,
        columns,
        array_order,
        angle_unit,
        single_orbit,
        reader,
    )


def shot_options(
    signal: Annotated[list[str] | None, _text("Which signal plays a role.", "ROLE=NAME")] = None,
    profile: Annotated[str | None, _text("A machine profile's name or JSON file.", "NAME")] = None,
    time_unit: Annotated[Literal["s", "ms"] | None, typer.Option(help="Of a table's time.")] = None,
    time_column: Annotated[str | None, _text("Its name, or position from 0.", "NAME")] = None,
) -> Any:
    from fluxmark.services.shots.previews import named_profile, shot_options

    return shot_options(signal, named_profile(profile) if profile else None, time_unit, time_column)
