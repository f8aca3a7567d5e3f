import pytest

from tests.support.data import answer, import_ncsx, label


@pytest.fixture
def orbits(api):
    return list(import_ncsx(api).values())


def by_pair(api):
    pairs = answer(api.get("/orbits/agreement"))["pairs"]
    return {" ".join(pair["reviewers"]): (pair["items"], pair["kappa"]) for pair in pairs}


def test_an_opinion_meets_the_label_in_force_and_first_judgements_stay(api, invite, orbits):
    second, third = invite("second"), invite("third")
    classes = ["island", "quasiperiodic", "island", "quasiperiodic"]
    bases = [label(api, orbit, value)["id"] for orbit, value in zip(orbits, classes, strict=False)]
    classes[0] = "quasiperiodic"
    for orbit, value in zip(orbits, classes, strict=False):
        label(second, orbit, value, second_opinion=True)
    assert by_pair(api) == {"owner second": (4, 0.5)}
    label(second, orbits[0], "quasiperiodic", base=bases[0])
    for orbit, value in zip(orbits, classes, strict=False):
        label(third, orbit, value, second_opinion=True)
    assert by_pair(api) == {"owner second": (4, 0.5), "owner third": (3, 1), "second third": (4, 1)}


def test_a_slip_that_was_undone_is_no_judgement(api, invite, orbits):
    second = invite("second")
    for orbit, value in zip(orbits, ["island", "quasiperiodic"], strict=False):
        label(api, orbit, value)
        slip = label(second, orbit, "stochastic", second_opinion=True)
        answer(second.post(f"/actions/{slip['action']}/undo"))
        label(second, orbit, value, second_opinion=True)
    assert by_pair(api) == {"owner second": (2, 1)}
