import random

import numpy as np
import pytest

from fluxmark.science.shots.judgement import Judgement, Label, as_judgement
from fluxmark.science.shots.timeline import Interval, Timeline, milliseconds

TIMES = milliseconds(0, 0.1)


def shown(judgement, model):
    return {Label.of(each) for each in judgement.standing(model)} | set(judgement.labels)


def painted(labels, event):
    return Judgement(list(labels)).signal(event, TIMES) == 1


@pytest.mark.parametrize("seed", range(30))
def test_an_edit_changes_just_what_it_names_and_covers_no_more(seed):
    draw = random.Random(seed)
    edges = sorted(draw.sample(range(100), 8))
    model = [
        Interval(a / 1000, b / 1000, "ST") for a, b in zip(edges[::2], edges[1::2], strict=True)
    ]
    model += [Interval(t / 4000, t / 4000, "crash") for t in sorted(draw.sample(range(400), 60))]
    judgement, touched = Judgement(), set()
    for _ in range(12):
        before = shown(judgement, model)
        remove = draw.sample(sorted(before), draw.randint(0, 2))
        start, end = sorted(draw.sample(range(100), 2))
        new = [Label(start / 1000, end / 1000, "ST"), Label(start / 1000, start / 1000, "crash")]
        add = draw.sample(new, draw.randint(0, 2))
        judgement = judgement.edited(remove, add, judgement.standing(model))
        after, wanted = shown(judgement, model), (before - set(remove)) | set(add)
        assert {each for each in after if each.event == "crash"} == {
            each for each in wanted if each.event == "crash"
        }
        assert painted(after, "ST").tolist() == painted(wanted, "ST").tolist()
        touched |= set(remove)
        for event in ("ST", "crash"):
            assert not ((judgement.signal(event, TIMES) == 0) & ~painted(touched, event)).any()


def test_a_model_that_moves_an_edge_leaves_no_sliver_beside_a_review():
    ruled_out = Judgement().edited([Label(0.3, 0.45, "LM")], [])
    later = [Interval(0.29, 0.46, "LM"), Interval(0.5, 0.6, "LM"), Interval(0.3, 0.45, "RTM")]
    assert ruled_out.standing(later) == [later[2], later[1]]


def test_a_marked_instant_replaces_only_its_nearest_suggestion():
    suggested = [Interval(time, time, "ELM") for time in (0.0996, 0.1008, 0.2)]
    assert Judgement([Label(0.1, 0.1, "ELM")]).standing(suggested) == suggested[1:]


def test_a_model_says_nothing_where_it_cannot_tell_or_has_not_looked():
    model = Timeline([Interval(0.01, 0.02, "ST")], [Interval(0.05, 0.1, "ST")])
    said, times = as_judgement(model, ["ST"], (0, 0.1)), np.array([0.015, 0.03, 0.07])
    np.testing.assert_equal(said.signal("ST", times), [1, 0, np.nan])
    assert np.isnan(said.signal("pellet", times)).all()


@pytest.mark.parametrize(
    ("theirs", "covered", "differs"),
    [
        ([(0.1, 0.3005, "ST"), (0.2004, 0.2004, "ELM")], (0, 1), False),
        ([(0.1, 0.32, "ST"), (0.2, 0.2, "ELM")], (0, 1), True),
        ([(0.1, 0.3, "ST"), (0.203, 0.203, "ELM")], (0, 1), True),
        ([], (0.5, 1), False),
        ([], (0.25, 1), True),
    ],
)
def test_two_reviews_differ_only_where_both_looked(theirs, covered, differs):
    labels = [Label(0.1, 0.3, "ST"), Label(0.2, 0.2, "ELM")]
    first = Judgement(labels, {"ST": [(0, 1)], "ELM": [(0, 1)]})
    second = Judgement([Label(*each) for each in theirs], {"ST": [covered], "ELM": [covered]})
    assert first.differs_from(second) is second.differs_from(first) is differs
