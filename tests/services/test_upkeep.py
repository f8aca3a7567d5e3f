from sqlalchemy import select

from fluxmark.services.group.leases import LEASE_SECONDS, Leases
from fluxmark.services.group.people import Person
from fluxmark.services.upkeep import catch_up
from fluxmark.storage.schema import derived_orbits, models, results
from tests.support.data import exported, import_ncsx, import_shots, items, label, run_job, shot_with


def predictions(api):
    return [exported(api, domain, "predictions") for domain in ("orbits", "shots")]


def test_what_another_release_measured_is_measured_again(workspace, api):
    orbits = import_ncsx(api)
    import_shots(api, a=shot_with("RTM", "ST"))
    for name in ("0", "17"):
        label(api, orbits[name], "stochastic", points=1500)
    run_job(api, "/orbits/retrain")
    labels, before = exported(api, "orbits"), predictions(api)
    with workspace.database.write() as connection:
        connection.execute(
            models.update().filter_by(name="run-1").values(feature_versions={"orbits": 0})
        )
        connection.execute(results.update().values(stamp="0", file="of no use now"))
    catch_up(workspace, workspace.task())
    confidences = [[row["confidence"] for row in table] for table in predictions(api) + before]
    assert confidences[:2] == confidences[2:]
    assert [run["name"] for run in items(api, "/orbits/models") if run["active"]] == ["run-2"]
    assert exported(api, "orbits") == labels


def test_predictions_that_a_crash_left_half_refreshed_are_finished(workspace, api):
    import_ncsx(api)
    before = predictions(api)
    with workspace.database.write() as connection:
        half = derived_orbits.update().where(derived_orbits.c.id > 9)
        connection.execute(half.values(model="published", predicted="stochastic"))
    catch_up(workspace, workspace.task())
    assert predictions(api) == before
    with workspace.database.read() as connection:
        assert "stochastic" not in set(connection.scalars(select(derived_orbits.c.predicted)))


def test_a_lease_runs_out():
    now = [0.0]
    leases = Leases(lambda: now[0])

    def take(name):
        first_free = lambda taken: [min({1, 2} - taken)]  # noqa: E731
        return leases.take("orbits", Person(name, "reviewer"), first_free, lambda item: item)

    assert (take("a"), take("b"), take("a")) == ([1], [2], [1])
    now[0] += LEASE_SECONDS + 1
    assert take("b") == [1]
