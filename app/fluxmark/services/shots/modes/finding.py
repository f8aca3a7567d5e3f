"""Find the modes of shots without storing them."""

from dataclasses import fields
from typing import Any

from fluxmark.science.results import Results
from fluxmark.science.shots.arrays.modes import Mode, find_modes
from fluxmark.science.shots.events.locked_mode.declaration import LOCKED_MODE
from fluxmark.science.shots.events.predicting import predict
from fluxmark.science.shots.shot import Shot

MODE_COLUMNS = tuple(field.name for field in fields(Mode) if field.name != "line")


def mode_rows(shot: Shot) -> list[dict[str, Any]]:
    results = Results.of(shot)
    modes = find_modes(results, predict([LOCKED_MODE], results, {}))
    return [{"shot": shot.name} | vars(mode) for mode in modes]
