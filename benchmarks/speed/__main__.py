import argparse
import os
import platform
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from benchmarks import orbit_features
from benchmarks.speed import browser, commands, pulses, python_api, rest, toktagger
from benchmarks.speed.features import orbits, shots, workspace
from benchmarks.speed.inputs import TRIAL, Inputs, Sizes
from benchmarks.speed.tables import Row, fill, markdown

PARTS: dict[str, Callable[[Inputs], Iterable[Row]]] = {
    "start-up": commands.start_up,
    "campaigns": commands.campaigns,
    "cores": commands.second_core,
    "pulses": pulses.measure,
    "exports": commands.exports,
    "browser": browser.measure,
    "rest": rest.measure,
    "python": python_api.measure,
    "chains": orbits.chains_and_anchors,
    "modes": shots.point_events_and_modes,
    "teaching": shots.teaching,
    "workspace": workspace.measure,
    "orbit-features": lambda _: orbit_features.measure(),
}


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Time Fluxmark; prints Markdown tables.")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=list(PARTS))
    parser.add_argument("--toktagger", type=Path, help="its command, to time it on the same shots")
    parser.add_argument("--inputs", type=Path, help="keep the inputs here (10 GB) for later runs")
    parser.add_argument("--fill", type=Path, help="a page to put the tables in")
    parser.add_argument("--trial", action="store_true", help="small sizes, to see that it runs")
    return parser.parse_args()


def run_part(name: str, rows: Iterable[Row], page: Path | None) -> bool:
    """A part that fails does not cost the others their run."""
    print(f"\n## {name}\n")
    start, lines = time.perf_counter(), []
    try:
        for line in markdown(rows):
            print(line, flush=True)
            lines.append(line)
        if page:
            fill(page, name, lines)
    except Exception:
        traceback.print_exc()
        return False
    print(f"({name} took {time.perf_counter() - start:.0f} s)", file=sys.stderr)
    return True


def main() -> None:
    given = options()
    parts = {name: PARTS[name] for name in given.only}
    if given.toktagger:
        parts["toktagger"] = partial(toktagger.measure, command=given.toktagger.absolute())
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # it triples any start-up
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory(prefix="fluxmark-bench-") as scratch:
        folder = (given.inputs or Path(scratch)).absolute()
        inputs = Inputs(folder, Path(scratch), TRIAL if given.trial else Sizes())
        if not given.trial:
            python_api.compile_kernels(inputs)
        failed = [name for name in parts if not run_part(name, parts[name](inputs), given.fill)]
    if failed:
        sys.exit(f"These parts failed: {' '.join(failed)}")


main()
