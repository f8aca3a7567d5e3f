import io
import json
import zipfile
from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fluxmark.errors import BadInput, TooLarge
from fluxmark.science.learning.calibration import Calibration
from fluxmark.science.learning.forest import MAX_DEPTH, join_forests
from fluxmark.science.learning.model import MAX_MODEL_BYTES, Model
from fluxmark.science.learning.soundness import MAX_TREES
from fluxmark.science.learning.tree import Leaf, Split, forest_of

TREE = forest_of(Split(1, 0.5, Split(0, 2.0, Leaf([8, 0]), Leaf([1, 3])), Leaf([0, 6])))
MODEL = Model(
    "orbits", ("a", "b"), ("thin", "wide"), join_forests([TREE, TREE]), 3, 7,
    settings={"n_trees": 2}, calibration=Calibration(2.0, 0.25), label_position=12,
)  # fmt: skip


def with_member(name, content):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(MODEL.to_bytes())) as old, zipfile.ZipFile(file, "w") as new:
        for member in old.namelist():
            new.writestr(member, content if member == name else old.read(member))
    return file.getvalue()


def with_forest(forest):
    return replace(MODEL, forest=forest).to_bytes()


def test_features_are_picked_by_name_and_shares_calibrated():
    probabilities = MODEL.probabilities([[0.0, 9.0, 3.0]], ["b", "other", "a"])
    np.testing.assert_allclose(probabilities, [[0.2, 0.8]])
    with pytest.raises(BadInput, match="not at hand: a"):
        MODEL.probabilities([[0.0]], ["b"])


def test_the_file_keeps_everything_and_carries_no_time():
    content = MODEL.to_bytes()
    loaded = Model.from_bytes(content)
    assert loaded.to_bytes() == content
    assert vars(loaded) | {"forest": None} == vars(MODEL) | {"forest": None}
    np.testing.assert_equal(asdict(loaded.forest), asdict(MODEL.forest))
    assert {item.date_time[0] for item in zipfile.ZipFile(io.BytesIO(content)).infolist()} == {1980}


@pytest.mark.parametrize(
    ("array", "place", "value"),
    [
        ("below", 1, 0),  # a cycle
        ("below", 1, 1),
        ("below", 1, 8),  # into the next tree
        ("below", 6, 2**31 - 1),
        ("below", 0, -1),
        ("below", 0, 3),  # two parents
        ("below", 2, 3),  # a leaf with children
        ("feature", 0, 2),
        ("feature", 0, -2),
        ("feature", 2, 0),  # a question with no answers
        ("roots", 1, 99),
        ("roots", 1, 0),
        ("roots", 0, -1),
        ("threshold", 0, np.nan),
        ("counts", 2, 0),
        ("counts", 2, -1),
        ("counts", 2, np.inf),
    ],
)
def test_a_damaged_forest_is_refused(array, place, value):
    damaged = getattr(MODEL.forest, array).copy()
    damaged[place] = value
    with pytest.raises(BadInput, match="damaged"):
        Model.from_bytes(with_forest(replace(MODEL.forest, **{array: damaged})))


@pytest.mark.parametrize(
    "change",
    [
        {"roots": np.zeros(0, np.int32)},
        {"roots": np.int32(0)},
        {"below": MODEL.forest.below.astype(float)},
        {"threshold": MODEL.forest.threshold[:-1]},
        {"counts": MODEL.forest.counts[:, :1]},
    ],
)
def test_arrays_that_do_not_fit_are_refused(change):
    with pytest.raises(BadInput, match="damaged"):
        Model.from_bytes(with_forest(replace(MODEL.forest, **change)))


@pytest.mark.parametrize(
    "change",
    [
        {"domain": "stars"},
        {"domain": []},
        {"features": ["a", "a"]},
        {"classes": [1, 2]},
        {"seed": "7"},
        {"label_position": 2**70},
        {"settings": {"x": float("nan")}},
        {"settings": {"x": "\ud800"}},
        {"settings": None},
        {"calibration": {"sharpness": -1, "floor": 0}},
        {"calibration": {}},
        {"format": 2},
    ],
)
def test_a_bad_description_is_refused(change):
    description = json.loads(zipfile.ZipFile(io.BytesIO(MODEL.to_bytes())).read("model.json"))
    assert Model.from_bytes(with_member("model.json", json.dumps(description))).seed == 7
    with pytest.raises(BadInput):
        Model.from_bytes(with_member("model.json", json.dumps(description | change)))


def test_pickles_and_false_lengths_are_refused():
    pickled, boastful = io.BytesIO(), io.BytesIO()
    np.save(pickled, np.array([{}], object))
    header = {"descr": "<i4", "fortran_order": False, "shape": (2**50,)}
    np.lib.format.write_array_header_1_0(boastful, header)
    for member in (pickled, boastful):
        with pytest.raises(BadInput, match="not a Fluxmark model"):
            Model.from_bytes(with_member("roots.npy", member.getvalue()))


@given(st.data())
def test_a_changed_or_cut_file_is_refused_or_still_the_same(data):
    content = bytearray(MODEL.to_bytes())
    place = data.draw(st.integers(0, len(content) - 1))
    with pytest.raises(BadInput):
        Model.from_bytes(bytes(content[:place]))
    content[place] ^= data.draw(st.integers(1, 255))
    try:
        loaded = Model.from_bytes(bytes(content))
    except BadInput:
        return
    assert loaded.to_bytes() == MODEL.to_bytes()


def test_limits_on_depth_trees_and_size():
    chain = Leaf([1, 0])
    for _ in range(MAX_DEPTH):
        chain = Split(0, 0.0, chain, Leaf([0, 1]))
    assert Model.from_bytes(with_forest(forest_of(chain))).forest.n_trees == 1
    with pytest.raises(BadInput, match="deep"):
        Model.from_bytes(with_forest(forest_of(Split(0, 0.0, chain, Leaf([0, 1])))))
    with pytest.raises(TooLarge, match="trees"):
        Model.from_bytes(with_forest(join_forests([TREE] * (MAX_TREES + 1))))
    zeros = np.zeros(MAX_MODEL_BYTES // 8 + 1)
    with pytest.raises(TooLarge, match="MB"):
        Model.from_bytes(with_forest(replace(TREE, threshold=zeros)))
