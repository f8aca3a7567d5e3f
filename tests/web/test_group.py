import pytest
from sklearn.metrics import cohen_kappa_score
from sqlalchemy import select

from fluxmark.storage.schema import reviewers
from tests.support.data import (
    answer,
    exported,
    import_ncsx,
    import_shots,
    items,
    label,
    labels_of,
    shot_with,
)
from tests.support.fixtures import client_of


def test_tokens_are_stored_hashed_and_can_be_revoked(api, workspace):
    token = answer(api.post("/reviewers", json={"name": "colleague"}), 201)["token"]
    theirs = client_of(workspace, token, api.app)
    assert answer(theirs.get("/me"))["role"] == "reviewer"
    with workspace.database.read() as connection:
        assert token not in str(connection.execute(select(reviewers)).all())
    for name in ("colleague", "owner"):
        answer(api.post("/reviewers", json={"name": name}), 409)
    api.post("/reviewers/revoke", json={"name": "colleague"})
    answer(theirs.get("/me"), 401)
    assert items(api, "/reviewers")[0]["revoked"]
    assert answer(api.post("/reviewers", json={"name": "colleague"}))["token"] != token


def test_a_blind_second_opinion_on_orbits(api, invite):
    orbits, colleague = list(import_ncsx(api).values()), invite("colleague")
    first = ["quasiperiodic"] * 4 + ["island"] * 2
    second = ["quasiperiodic"] * 3 + ["separatrix"] + ["island"] * 2
    bases = [label(api, orbit, value)["id"] for orbit, value in zip(orbits, first, strict=True)]
    assert items(api, "/orbits/queue", queue="second_opinion") == []

    offered = items(colleague, "/orbits/queue", queue="second_opinion")
    assert sorted(item["orbit_id"] for item in offered) == orbits
    assert {item[key] for item in offered for key in ("label", "predicted", "confidence")} == {None}
    for orbit, value in zip(orbits, second, strict=True):
        label(colleague, orbit, value, second_opinion=True)
    assert items(colleague, "/orbits/queue", queue="second_opinion") == []
    assert [row["class"] for row in exported(api, "orbits")] == first

    report = answer(api.get("/orbits/agreement"))
    (pair,) = report["pairs"]
    assert (pair["reviewers"], pair["items"]) == (["colleague", "owner"], 6)
    assert pair["kappa"] == pytest.approx(cohen_kappa_score(first, second))
    assert (pair["kappa_by_class"]["island"], pair["kappa_by_class"]["stochastic"]) == (1, None)

    (disputed,) = items(api, "/orbits/queue", queue="disagreements")
    assert disputed["orbit_id"] == orbits[3]
    label(api, orbits[3], "separatrix", base=bases[3])
    assert items(api, "/orbits/queue", queue="disagreements") == []
    assert labels_of(api, orbits[3])[0] == "separatrix"
    assert answer(api.get("/orbits/agreement")) == report, "settling must not raise κ"


def test_a_blind_second_opinion_on_shots(api, invite):
    (shot,), colleague = import_shots(api, a=shot_with("ST")), invite("colleague")

    def say(client, lock, **more):
        intervals = [
            {"start": 0.1, "end": 0.2, "event": "RTM"},
            {"start": 0.2, "end": lock, "event": "LM"},
        ]
        body = {"intervals": intervals, "reviewed": True, **more}
        return answer(client.put(f"/shots/{shot}/intervals", json=body))

    assert answer(api.get("/shots/agreement"))["overall"]["kappa"] is None
    base = say(api, 0.3)["id"]
    assert [len(items(each, "/shots", opinions="wanted")) for each in (api, colleague)] == [0, 1]
    say(colleague, 0.25, second_opinion=True)
    assert items(colleague, "/shots", opinions="wanted") == []
    assert exported(api, "shots")[1]["end"] == "0.3"
    kappas = answer(api.get("/shots/agreement"))["pairs"][0]["kappa_by_class"]
    assert (kappas["RTM"], kappas["ST"]) == (1, None)
    assert 0.5 < kappas["LM"] < 0.7
    assert len(items(api, "/shots", opinions="differ")) == 1
    api.post(f"/shots/{shot}/accept", json={"base": base})
    assert items(api, "/shots", opinions="differ") == []
