"""Checks on a model from a file. The kernels trust their indices, so nothing else may pass."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np

from fluxmark.errors import BadInput, TooLarge
from fluxmark.science.learning.forest import LEAF, MAX_DEPTH, Forest

MAX_TREES = 2000
_MAX_NAMES = 1000
_MAX_SETTINGS_DEPTH = 8
_MAX_COUNT = 1e30  # sums of counts stay finite in float32


def check_description(description: dict[str, Any]) -> None:
    rules: dict[str, Callable[[Any], bool]] = {
        "domain": lambda domain: domain in ("orbits", "shots"),
        "features": _are_names,
        "classes": _are_names,
        "feature_version": _is_count,
        "seed": _is_count,
        "label_position": _is_count,
        "settings": lambda settings: isinstance(settings, dict) and _is_plain(settings),
        "calibration": _is_calibration,
    }
    for key, is_valid in rules.items():
        _require(is_valid(description.get(key)), f"its entry “{key}” is missing or invalid")


def check_forest(forest: Forest, n_features: int, n_classes: int) -> None:
    n_nodes = forest.feature.size
    layouts = (
        (forest.roots, np.int32, (forest.roots.size,)),
        (forest.feature, np.int32, (n_nodes,)),
        (forest.threshold, np.float64, (n_nodes,)),
        (forest.below, np.int32, (n_nodes,)),
        (forest.missing_below, np.bool_, (n_nodes,)),
        (forest.counts, np.float32, (n_nodes, n_classes)),
    )
    _require(
        all(array.dtype == kind and array.shape == shape for array, kind, shape in layouts),
        "its arrays do not fit together",
    )
    if forest.n_trees > MAX_TREES:
        raise TooLarge(f"The model has {forest.n_trees:,} trees; the limit is {MAX_TREES:,}.")
    _require(0 < forest.n_trees <= n_nodes, "it has no trees")
    _require(
        forest.feature.min() >= LEAF and forest.feature.max() < n_features,
        "a node asks about a feature that the model does not name",
    )
    _require(np.isfinite(forest.threshold).all(), "a threshold is not a number")
    _require(forest.missing_below.view(np.uint8).max() <= 1, "a side is neither below nor above")
    _require(
        ((forest.counts >= 0) & (forest.counts < _MAX_COUNT)).all()
        and forest.counts.any(axis=1).all(),
        "a node has impossible class counts",
    )
    _check_links(forest)


def _check_links(forest: Forest) -> None:
    """Each node is a root or has exactly one parent, which comes before it in the same tree."""
    n_nodes, roots = len(forest.feature), forest.roots.astype(np.int64)
    splits = forest.feature != LEAF
    parents, below = np.flatnonzero(splits), forest.below[splits].astype(np.int64)
    ends = np.append(roots[1:], n_nodes)
    _require(
        roots[0] == 0
        and (ends > roots).all()
        and (forest.below[~splits] == LEAF).all()
        and (below > parents).all()
        and (below + 1 < np.repeat(ends, ends - roots)[parents]).all()
        and (np.bincount(np.concatenate([roots, below, below + 1]), minlength=n_nodes) == 1).all(),
        "its nodes do not form trees",
    )
    _require(forest.depths().max() <= MAX_DEPTH, f"a tree is more than {MAX_DEPTH} questions deep")


def _require(holds: bool | np.bool_, fault: str) -> None:
    if not holds:
        raise BadInput(f"The model file is damaged: {fault}.")


def _is_count(value: Any) -> bool:
    return type(value) is int and 0 <= value < 2**63


def _are_names(names: Any) -> bool:
    return (
        isinstance(names, list)
        and all(isinstance(name, str) and name.isprintable() for name in names)
        and 0 < len(set(names)) == len(names) <= _MAX_NAMES
    )


def _is_plain(value: Any, depth: int = 0) -> bool:
    """Whether the value can be written as strict JSON again."""
    if isinstance(value, dict | list):
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        return depth < _MAX_SETTINGS_DEPTH and all(_is_plain(part, depth + 1) for part in parts)
    try:
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except ValueError:
        return False
    return True


def _is_calibration(entry: Any) -> bool:
    return (
        isinstance(entry, dict)
        and entry.keys() == {"sharpness", "floor"}
        and all(type(number) in (int, float) for number in entry.values())
        and 0.01 <= entry["sharpness"] <= 100
        and 0 <= entry["floor"] <= 1
    )
