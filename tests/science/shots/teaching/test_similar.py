import pytest

from fluxmark.science.shots.events.scores import score
from fluxmark.science.shots.teaching.digest import digest_shot
from fluxmark.science.shots.teaching.similar import Place, matches, queries_for, with_fitted_edges
from fluxmark.science.shots.timeline import Interval
from tests.support.lessons import lesson, truth


def place(seed, event):
    return Place(digest_shot(lesson(seed)[0]), event.start, event.end)


@pytest.mark.parametrize(("event", "signal"), [("whistle", "coil"), ("puff", "gauge")])
def test_one_example_finds_its_signal_and_its_kind(event, signal):
    query = queries_for([place(0, truth(0, event)[0])])[0]
    assert query.signal == signal
    for seed in range(1, 5):
        first = matches(query, digest_shot(lesson(seed)[0])[signal])[:3]
        found = [Interval(each.start, each.end, event) for each in first]
        assert score(found, truth(seed, event)).mistakes == 0


def test_a_match_gets_the_edges_of_its_own_event():
    query, digests = queries_for([place(0, truth(0, "whistle")[0])])[0], digest_shot(lesson(2)[0])
    fitted = sorted(
        with_fitted_edges(query, digests["coil"], m) for m in matches(query, digests["coil"])[:3]
    )
    for match, event in zip(fitted, truth(2, "whistle"), strict=True):
        assert match[:2] == pytest.approx((event.start, event.end), abs=0.001)


def test_what_is_like_a_rejected_place_falls_in_the_order():
    example, other = place(0, truth(0, "puff")[0]), digest_shot(lesson(1)[0])
    before = matches(queries_for([example])[0], other["gauge"])
    look_alike = before[3]
    query = queries_for([example], [Place(other, look_alike.start, look_alike.end)])[0]
    after = {match.start: match.likeness for match in matches(query, other["gauge"])}
    assert after.get(look_alike.start, 0) < look_alike.likeness - 0.1
    assert list(after)[:3] == [match.start for match in before[:3]]
