"""Classes, ι and widths on files from other tracers, against answers from longer traces.

    FLUXMARK_SAMPLES=FOLDER python -m benchmarks.traced_orbits [--faults]

The folder holds orbits/traced/answers.json with its files, and SPEC's test files. No option is
given but the punctures per turn, and then also the innermost line's ι to one decimal.
"""

import argparse
import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import h5py

from fluxmark import classify_orbits

KINDS = {
    "quasiperiodic": "surface",
    "island": "island",
    "separatrix": "chaotic",
    "stochastic": "chaotic",
}
SURE = 0.9
IOTA_TOLERANCE, WIDTH_TOLERANCE = 0.002, 0.05

Answer = dict[str, Any]


@dataclass
class Score:
    counts: Counter[str] = field(default_factory=Counter)
    faults: list[str] = field(default_factory=list)

    def add(self, what: str, fault: str = "") -> None:
        self.counts[what] += 1
        if fault:
            self.faults.append(f"{what}: {fault}")

    def share(self, what: str, of: str) -> float:
        return self.counts[what] / self.counts[of]


def cases(samples: Path) -> Iterator[tuple[Path, int | None, list[Answer]]]:
    """Each file, its punctures per turn unless it states them, and the answers for its lines."""
    traced = samples / "orbits" / "traced"
    for name, case in json.loads((traced / "answers.json").read_text()).items():
        yield traced / name, case.get("field_periods", 1), case["orbits"]
    for path in sorted((samples / "orbits").glob("spec_*.h5")):
        with h5py.File(path) as file:
            places, iotas = file["transform/fiota"][:]
        yield (
            path,
            None,
            [{"iota": i} if s > -2 else {} for s, i in zip(places, iotas, strict=True)],
        )


def score_samples(samples: Path) -> Score:
    score = Score()
    for path, periods, answers in cases(samples):
        anchor = next((round(abs(a["iota"]), 1) for a in answers if "iota" in a), None)
        plain, anchored = (
            classify_orbits(path, field_periods=periods, axis_iota=iota).classified.rows()
            for iota in (None, anchor)
        )
        for row, anchored_row, answer in zip(plain, anchored, answers, strict=True):
            where = f"{path.name} {row['orbit']}"
            _score_class(score, where, row, answer)
            _score_width(score, where, row, answer)
            _score_iota(score, where, row, answer, "")
            _score_iota(score, where, anchored_row, answer, "anchored ")
    return score


def _score_class(score: Score, where: str, row: Answer, answer: Answer) -> None:
    if answer.get("kind") == "lost":
        score.add("lost")
        if not row["lost"] or row["lost_after"] != answer.get("lost_after", row["lost_after"]):
            score.add("loss missed", where)
    elif "kind" in answer:
        score.add("known")
        if row["class"] not in KINDS:
            score.add("unjudged", where)
        elif KINDS[row["class"]] != answer["kind"]:
            score.add(
                "wrong", f"{where} is {answer['kind']}: {row['class']} {row['confidence']:.0%}"
            )
            score.counts["surely wrong"] += row["confidence"] >= SURE


def _score_width(score: Score, where: str, row: Answer, answer: Answer) -> None:
    if "width" in answer:
        score.add("widths")
        if row["island_width"] is None:
            score.add("width missing", where)
        elif abs(row["island_width"] / answer["width"] - 1) > WIDTH_TOLERANCE:
            score.add("width off", f"{where} is {answer['width']}: {row['island_width']}")


def _score_iota(score: Score, where: str, row: Answer, answer: Answer, prefix: str) -> None:
    if "iota" not in answer:
        return
    score.add(f"{prefix}iotas")
    if row["iota"] is None:
        score.add(f"{prefix}iota missing", where if prefix else "")
        return
    miss = abs(abs(row["iota"]) - abs(answer["iota"]))
    found = f"{where} is {answer['iota']:.6f}: {row['iota']} ± {row['iota_error']}"
    if miss > max(IOTA_TOLERANCE, row["iota_error"]):
        score.add(f"{prefix}iota off", found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", action="store_true", help="list each line that is wrong")
    score = score_samples(Path(os.environ["FLUXMARK_SAMPLES"]))
    print("| | Lines | Of |\n| --- | --- | --- |")
    for title, what, of in (
        ("Class wrong", "wrong", "known"),
        ("Class wrong at 90% confidence or more", "surely wrong", "known"),
        ("Left unjudged", "unjudged", "known"),
        ("Loss missed or miscounted", "loss missed", "lost"),
        ("ι off, with no rough value", "iota off", "iotas"),
        ("ι off, with a rough value", "anchored iota off", "anchored iotas"),
        ("ι not given, with a rough value", "anchored iota missing", "anchored iotas"),
        ("Loop width off by over 5%", "width off", "widths"),
        ("Loop width not given", "width missing", "widths"),
    ):
        print(
            f"| {title} | {score.counts[what]} ({score.share(what, of):.1%}) | {score.counts[of]} |"
        )
    if parser.parse_args().faults:
        print(*sorted(score.faults), sep="\n")


if __name__ == "__main__":
    main()
