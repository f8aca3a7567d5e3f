import pytest

from tests.support.data import (
    answer,
    circles,
    exported,
    import_files,
    import_ncsx,
    items,
    label,
    labels_of,
    npy,
)


@pytest.fixture
def orbit(api):
    return import_ncsx(api)["0"]


def undo(api, decision, status=201):
    return answer(api.post(f"/actions/{decision['action']}/undo"), status)


def test_a_label_is_logged_with_its_author_and_note(api, orbit):
    first = label(api, orbit, "island", note="thin lobes")
    second = label(api, orbit, "separatrix", base=first["id"])
    newest, oldest = items(api, f"/orbits/{orbit}/labels")
    assert (newest["id"], newest["supersedes"]) == (second["id"], first["id"])
    assert (oldest["author"], oldest["note"], oldest["value"]) == ("owner", "thin lobes", "island")
    assert labels_of(api, orbit) == ["separatrix", None, None]


def test_a_stale_write_is_refused_and_shows_the_newer_label(api, orbit, invite):
    label(invite("colleague"), orbit, "island")
    current = label(api, orbit, "stochastic", status=409)["error"]["details"]["current"]
    assert (current["author"], current["value"]) == ("colleague", "island")
    assert labels_of(api, orbit)[0] == "island"
    label(api, orbit, "stochastic", base=current["id"])
    assert labels_of(api, orbit)[0] == "stochastic"


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ("this", [None, "island", None]),
        ("longer", [None, "island", "island"]),
        ("all", ["island"] * 3),
    ],
)
def test_scopes(api, orbit, scope, expected):
    decision = label(api, orbit, "island", points=1500, scope=scope)
    assert labels_of(api, orbit) == expected
    label(api, orbit, "separatrix", points=1500, base=decision["id"])


def test_a_wide_scope_keeps_confirmed_labels_and_their_notes(api, orbit):
    confirmed = label(api, orbit, "separatrix", points=1500, note="X-points")
    label(api, orbit, "island", scope="all", bases={1500: confirmed["id"]})
    assert [(row["class"], row["note"]) for row in exported(api, "orbits")] == [
        ("island", ""),
        ("separatrix", "X-points"),
        ("island", ""),
    ]


def test_one_refusal_lists_every_length_that_would_be_overwritten_unseen(api, orbit):
    unseen = label(api, orbit, "separatrix", scope="all")
    refusal = label(api, orbit, "island", scope="all", status=409)
    clashes = [clash["current"] for clash in refusal["error"]["details"]["clashes"]]
    assert sorted(clash["points"] for clash in clashes) == [1000, 1500, 1600]
    assert labels_of(api, orbit) == ["separatrix"] * 3
    bases = {clash["points"]: clash["id"] for clash in clashes}
    label(api, orbit, "island", scope="all", base=unseen["id"], bases=bases)
    assert labels_of(api, orbit) == ["island"] * 3


def test_a_note_stays_until_the_class_changes(api, orbit):
    first = label(api, orbit, "island", note="thin lobes")
    kept = label(api, orbit, "island", base=first["id"])
    changed = label(api, orbit, "stochastic", base=kept["id"])
    assert [each["events"][0]["note"] for each in (kept, changed)] == ["thin lobes", ""]


def test_a_line_that_was_lost_at_once_takes_no_label(api):
    points = circles(3, 1000)
    points[2, 3:] = float("nan")
    import_files(api, "orbits", {"plot.npy": npy(points)})
    refusal = label(api, 3, "island", points=3, status=422)
    assert "lost after 3" in refusal["error"]["message"]


def test_the_top_of_the_history_is_a_good_base_and_another_orbits_is_not(api, orbit):
    label(api, orbit, "island")
    top, elsewhere = label(api, orbit, "island", points=1500), label(api, orbit + 1, "island")
    label(api, orbit, "separatrix", base=elsewhere["id"], status=409)
    label(api, orbit, "separatrix", base=top["id"])


def test_a_retry_is_answered_again_and_saved_once(api, orbit):
    first, again = (label(api, orbit, "island", action="one-key-press") for _ in range(2))
    assert first == again
    label(api, orbit + 1, "island", action="one-key-press", status=409)
    assert len(items(api, f"/orbits/{orbit}/labels")) == 1


def test_many_labels_are_saved_together_or_not_at_all(api):
    orbits = import_ncsx(api)
    label(api, orbits["4"], "island")
    wanted = [{"orbit_id": orbits[name], "points": 1000, "class": "separatrix"} for name in "049"]
    answer(api.post("/orbits/labels", json={"labels": wanted}), 409)
    answer(api.post("/orbits/labels", json={"labels": wanted[:1] * 2}), 422)
    assert [row["class"] for row in exported(api, "orbits")] == ["island"]
    assert len(answer(api.post("/orbits/labels", json={"labels": wanted[::2]}))["events"]) == 2


def test_undo_goes_several_deep_and_keeps_the_history(api, orbit, invite):
    first = label(invite("colleague"), orbit, "island", scope="all")
    second = label(api, orbit, "stochastic", base=first["id"])
    undo(api, first, status=409)
    undo(api, second)
    assert [(row["class"], row["author"]) for row in exported(api, "orbits")] == [
        ("island", "colleague")
    ] * 3
    undone = undo(api, first)
    assert exported(api, "orbits") == []
    undo(api, undone)
    assert labels_of(api, orbit) == ["island"] * 3
    assert len(exported(api, "orbits", "history")) == 3 + 1 + 1 + 3 + 3


def test_only_the_author_or_an_owner_undoes(api, orbit, invite):
    undo(invite("colleague"), label(api, orbit, "island"), status=403)


@pytest.mark.parametrize(
    ("change", "status", "said"),
    [
        ({"value": "banana"}, 422, "quasiperiodic"),
        ({"points": 1234}, 422, "1000, 1500"),
        ({"orbit_id": 999}, 404, "no orbit 999"),
        ({"colour": "red"}, 422, "colour"),
    ],
)
def test_bad_labels_are_refused_with_the_cause(api, orbit, change, status, said):
    refusal = label(api, **{"orbit_id": orbit, "value": "island", "status": status, **change})
    assert said in refusal["error"]["message"]
    assert exported(api, "orbits", "history") == []
