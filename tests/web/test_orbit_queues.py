import pytest

from tests.support.data import answer, import_ncsx, items, label


@pytest.fixture
def disagreed(api, invite):
    """The owner's label on orbit 1, and the colleague who differs from it blind."""
    import_ncsx(api)
    colleague, first = invite("colleague"), label(api, 1, "island")
    label(colleague, 1, "separatrix", second_opinion=True)
    return first, colleague


def test_nobody_gives_a_blind_opinion_on_what_they_labelled(api, invite, disagreed):
    first, colleague = disagreed
    label(colleague, 1, "separatrix", base=first["id"])
    for client in (api, colleague):
        assert items(client, "/orbits/queue", queue="second_opinion") == []
    refusal = label(api, 1, "separatrix", second_opinion=True, status=422)
    assert "not blind" in refusal["error"]["message"]
    assert len(items(invite("third"), "/orbits/queue", queue="second_opinion")) == 1


def test_a_disagreement_returns_when_its_settling_is_undone(api, disagreed):
    settled = label(api, 1, "island", base=disagreed[0]["id"])
    assert items(api, "/orbits/queue", queue="disagreements") == []
    answer(api.post(f"/actions/{settled['action']}/undo"))
    assert len(items(api, "/orbits/queue", queue="disagreements")) == 1


def test_a_queue_says_how_many_colleagues_hold(api, invite):
    import_ncsx(api)
    (taken,) = items(invite("colleague"), "/orbits/queue", limit=1)
    assert len(items(invite("onlooker"), "/orbits/queue", lease=False)) == 18
    page = answer(api.get("/orbits/queue"))
    assert (page["total"], page["held"], len(page["items"])) == (18, 3, 15)
    assert taken["orbit_id"] not in {item["orbit_id"] for item in page["items"]}
