"""How well a new event type is learned from three shots, and found from one example.

    python -m benchmarks.teaching [--seeds 200 201] [--peer]

The events come from `unseen_events`, which was written apart from the method. `--peer` runs
MiniRocket with a ridge classifier beside it, and needs `pip install sktime`.
"""

import argparse
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from benchmarks.unseen_events import KINDS, Campaign
from fluxmark.science.results import Results
from fluxmark.science.shots.events.event_type import Example, ShotResults
from fluxmark.science.shots.events.scores import Score, score
from fluxmark.science.shots.teaching.declaration import taught_detector
from fluxmark.science.shots.teaching.digest import DIGESTS
from fluxmark.science.shots.teaching.similar import Place, matches, queries_for
from fluxmark.science.shots.timeline import Interval

REVIEWED = 3
FIRST_RESULTS = 20
EXAMPLES_TRIED = 5

Truths = Sequence[Sequence[Interval]]  # of one kind, for each shot


def taught(kind: str, shots: Sequence[ShotResults], truths: Truths, reviewed: list[int]) -> Score:
    detector = taught_detector(kind, KINDS[kind].instant)
    examples = [Example(shots[i], truths[i], [shots[i].subject.span]) for i in reviewed]
    model = detector.learn(examples, 0)
    others = [i for i in range(len(shots)) if i not in reviewed]
    found = {i: detector.find(shots[i], model).intervals if model else [] for i in others}
    return sum((score(found[i], truths[i]) for i in others), Score())


def by_minirocket(
    kind: str, signal: str, shots: Sequence[ShotResults], truths: Truths, reviewed: list[int]
) -> Score:
    from benchmarks.minirocket import MiniRocketDetector

    signals = [shot.subject.signals[signal] for shot in shots]
    peer = MiniRocketDetector(kind, [(signals[i], truths[i]) for i in reviewed])
    others = [i for i in range(len(shots)) if i not in reviewed]
    return sum((score(peer.find(signals[i]), truths[i]) for i in others), Score())


def right_among_first(shots: Sequence[ShotResults], truths: Truths, shot: int) -> int:
    """From the middle event of one shot, with no signal named, in all the other shots."""
    example = truths[shot][len(truths[shot]) // 2]
    query = queries_for([Place(shots[shot][DIGESTS], example.start, example.end)])[0]
    found = [
        (match, other)
        for other in range(len(shots))
        if other != shot and query.signal in shots[other][DIGESTS]
        for match in matches(query, shots[other][DIGESTS][query.signal])
    ]
    first = sorted(found, key=lambda each: -each[0].likeness)[:FIRST_RESULTS]
    return sum(
        score([Interval(match.start, match.end, example.event)], truths[other]).matched
        for match, other in first
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[200, 201, 202, 203])
    parser.add_argument("--shots", type=int, default=40)
    parser.add_argument("--peer", action="store_true")
    options = parser.parse_args()
    ours, theirs, similar = defaultdict(list), defaultdict(list), defaultdict(list)
    for seed in options.seeds:
        campaign = Campaign(seed)
        made = [campaign.shot(index) for index in range(options.shots)]
        shots = [Results.of(each.shot) for each in made]
        for kind in KINDS:
            truths = [[event for event in each.truth if event.event == kind] for each in made]
            having = [index for index, events in enumerate(truths) if events]
            lesson = shots, truths, having[:REVIEWED]
            ours[kind].append(taught(kind, *lesson))
            if options.peer:
                theirs[kind].append(by_minirocket(kind, campaign.right_signal(kind), *lesson))
            if sum(map(len, truths)) >= 2 * FIRST_RESULTS:
                similar[kind] += [
                    right_among_first(shots, truths, shot) for shot in having[:EXAMPLES_TRIED]
                ]
    for kind in KINDS:
        print(f"{kind}: {_summary(ours[kind])}; find similar {similar[kind]}")
        if options.peer:
            print(f"  MiniRocket: {_summary(theirs[kind])}")
    print(f"All: {_summary([each for its in ours.values() for each in its])}")
    if options.peer:
        print(f"  MiniRocket: {_summary([each for its in theirs.values() for each in its])}")
    if right := [each for its in similar.values() for each in its]:
        print(
            f"Find similar: mean {np.mean(right):.1f} of {FIRST_RESULTS} right; 18 or more in "
            f"{np.mean(np.array(right) >= 18):.0%} of {len(right)} searches"
        )


def _summary(scores: Sequence[Score]) -> str:
    total, f1 = sum(scores, Score()), [each.f1 for each in scores]
    missed, false = total.marked - total.matched, total.found - total.matched
    mistakes = f"{missed} missed and {false} false of {total.marked}"
    return f"F1 {np.mean(f1):.3f} (least {min(f1):.2f}), {mistakes}"


if __name__ == "__main__":
    main()
