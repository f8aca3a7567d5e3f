import argparse
import os
import platform
import tempfile
from pathlib import Path

from benchmarks.speed import browser, commands, python_api, rest, toktagger
from benchmarks.speed.inputs import Inputs
from benchmarks.speed.timing import print_table

PARTS = {
    "command": commands.measure,
    "python": python_api.measure,
    "rest": rest.measure,
    "browser": browser.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Time Fluxmark; prints Markdown tables.")
    parser.add_argument("--only", nargs="*", choices=PARTS, default=list(PARTS))
    parser.add_argument("--toktagger", type=Path, help="its command, to time it on the same shots")
    parser.add_argument("--scratch", type=Path, help="keep the inputs here (15 GB) for later runs")
    arguments = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # it triples any start-up
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory(prefix="fluxmark-bench-") as folder:
        inputs = Inputs(arguments.scratch or Path(folder), Path(folder))
        for part in arguments.only:
            print_table(part, PARTS[part](inputs))
        if arguments.toktagger:
            print_table("TokTagger", toktagger.measure(inputs, arguments.toktagger))


main()
