"""A Plotly figure as an image file."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from fluxmark.cli.terminal import deliver
from fluxmark.errors import BadInput, Unavailable

_FORMATS = ("png", "svg", "pdf")
_WIDTH, _HEIGHT = 800, 640
_PNG_SCALE = 3  # 340 dpi across two columns


def save_picture(figure: Any, output: Path) -> None:
    format = output.suffix.lower().removeprefix(".")
    if format not in _FORMATS:
        raise BadInput(f"The picture's name must end in .{', .'.join(_FORMATS)}.")
    if find_spec("kaleido") is None:
        raise BadInput('Pictures need the extra: pip install ".[figures]". The pages need none.')
    size = {"width": _WIDTH, "height": figure.layout.height or _HEIGHT}
    try:
        picture = figure.to_image(format, scale=_PNG_SCALE if format == "png" else 1, **size)
    except RuntimeError as error:
        raise Unavailable(f"Drawing needs Chrome or Chromium. {error}") from error
    deliver([picture], output)
