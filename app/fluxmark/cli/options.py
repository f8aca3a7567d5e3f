"""Options that several commands share."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from fluxmark.formats.options import Options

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


@dataclass(frozen=True)
class OptionSet:
    """Options that a command receives as one value."""

    declaration: type["Options"]
    prepare: Callable[[dict[str, Any]], dict[str, Any]] = dict  # what was typed, before validation


def taking(options: Callable[[], OptionSet]) -> Callable[[Command], Command]:
    """Gives a command a declared set of options, and passes their value as `options`.

    The declaration is imported by `declare_options`, which a mere list of commands does not need.
    """

    def decorate(command: Command) -> Command:
        own = [p for p in inspect.signature(command).parameters.values() if p.name != "options"]

        @wraps(command)
        def wrapper(**given: Any) -> None:
            values = {each.name: given.pop(each.name) for each in own}
            option_set = options()
            command(
                options=option_set.declaration.from_typed(**option_set.prepare(given)), **values
            )

        def accept(shared: list[inspect.Parameter]) -> None:
            parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared)]
            wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
            wrapper.__annotations__ = {p.name: p.annotation for p in parameters}

        accept([])
        _undeclared.append(lambda: accept(options().declaration.parameters(_option)))
        return wrapper

    return decorate


_undeclared: list[Callable[[], None]] = []


def declare_options() -> None:
    while _undeclared:
        _undeclared.pop()()


def _option(name: str, description: str, metavar: str | None) -> Any:
    flag = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
    return typer.Option(flag, help=description, metavar=metavar)


def plot_options() -> OptionSet:
    from fluxmark.formats.orbits import PlotOptions

    return OptionSet(PlotOptions)


def shot_options() -> OptionSet:
    from fluxmark.formats.shots import ShotOptions

    return OptionSet(ShotOptions, _with_profile)


def _with_profile(typed: dict[str, Any]) -> dict[str, Any]:
    from fluxmark.services.shots.files.previews import named_profile

    return typed | {"profile": typed["profile"] and named_profile(typed["profile"])}
