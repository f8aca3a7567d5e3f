"""The same file with corrected options, and files whose twins are archived."""

import pytest

from tests.support.data import (
    answer,
    circles,
    exported,
    import_files,
    items,
    label,
    npy,
    run_job,
    upload,
)

ROWS = b"".join(b"%g,%d,%d\n" % (n / 100, n % 7, n % 5) for n in range(2500))
SHOT, PLOT = {"7.csv": b"time,a,b\n" + ROWS}, {"run.npy": npy(circles())}


def roles(api):
    return {s["role"]: s["name"] for s in answer(api.get("/shots/1"))["signals"] if s["role"]}


def as_previewed(api, domain, files, **options):
    staged = answer(api.post("/uploads", files=upload(files)))["id"]
    return run_job(api, f"/{domain}/import", params=options | {"upload": staged})["items"]


def test_a_corrected_time_unit_moves_the_labels_with_their_samples(api):
    import_files(api, "shots", SHOT, time_unit="s")
    api.post("/shots/1/labels", json={"start": 10, "end": 15, "event": "ST", "note": "clear"})
    (outcome,) = import_files(api, "shots", SHOT, time_unit="ms")
    assert (outcome["status"], outcome["id"]) == ("updated", 1)
    assert answer(api.get("/shots/1"))["end"] == pytest.approx(0.025)
    lane = answer(api.get("/shots/1/intervals"))
    assert [(each["start"], each["end"]) for each in lane["intervals"]] == [(0.01, 0.015)]
    assert [(row["start"], row["note"]) for row in exported(api, "shots")] == [("0.01", "clear")]
    assert [shot["id"] for shot in items(api, "/shots", event="ST")] == [1]
    assert import_files(api, "shots", SHOT, time_unit="ms")[0]["status"] == "unchanged"


def test_corrected_roles_replace_the_wrong_ones_in_what_pages_are_sent(api):
    timed = {"7.csv": b"time_ms,a,b\n" + ROWS}
    import_files(api, "shots", timed, signal="rmp=a")
    assert roles(api) == {"rmp": "a"}
    assert import_files(api, "shots", timed, signal="density=b")[0]["status"] == "updated"
    assert roles(api) == {"density": "b"}
    assert "keeps the roles" in import_files(api, "shots", timed)[0]["message"]
    assert as_previewed(api, "shots", timed)[0]["status"] == "updated"
    assert roles(api) == {}


def test_a_corrected_axis_and_field_periods_replace_the_wrong_ones(api):
    def settings():
        plot = answer(api.get("/plots/1"))
        return plot["axis"][0] if plot["axis_given"] else None, plot["field_periods"]

    import_files(api, "orbits", PLOT, axis="1.65,0", field_periods=3)
    label(api, 1, "island")
    assert (
        import_files(api, "orbits", PLOT, axis="1.6,0", field_periods=5)[0]["status"] == "updated"
    )
    assert import_files(api, "orbits", PLOT)[0]["status"] == "unchanged"
    assert settings() == (1.6, 5)
    as_previewed(api, "orbits", PLOT)
    assert settings() == (None, None)
    assert len(exported(api, "orbits")) == 1


@pytest.mark.parametrize(
    ("domain", "route", "files", "options"),
    [("orbits", "/plots", PLOT, {}), ("shots", "/shots", SHOT, {"time_unit": "ms"})],
)
def test_an_archived_dataset_stays_archived_and_hides_no_import(api, domain, route, files, options):
    import_files(api, domain, files, dataset="Old", **options)
    answer(api.patch("/datasets/1", json={"archived": True}))
    (outcome,) = import_files(api, domain, files, dataset="Old", **options)
    assert (outcome["status"], "“Old” is archived" in outcome["message"]) == ("imported", True)
    assert [each["id"] for each in items(api, route)] == [2]
    found = [(each["name"], each["archived"]) for each in items(api, "/datasets")]
    assert found == [("Old", True), ("Old (2)", False)]
