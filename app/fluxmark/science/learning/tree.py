"""One tree as nested data and as text, for people to write and to read."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fluxmark.science.learning.forest import LEAF, Forest


@dataclass(frozen=True)
class Leaf:
    counts: Sequence[float]  # training rows of each class
    node: int = 0  # the id in its forest; ignored when a forest is built


@dataclass(frozen=True)
class Split:
    feature: int
    threshold: float
    below: "Split | Leaf"
    above: "Split | Leaf"
    missing_below: bool = False
    node: int = 0

    @property
    def counts(self) -> Sequence[float]:
        return np.add(self.below.counts, self.above.counts).tolist()


def forest_of(root: Split | Leaf) -> Forest:
    """The forest that holds this one tree."""
    nodes, below = [root], []
    for node in nodes:  # grows as it is read, breadth first
        below.append(len(nodes) if isinstance(node, Split) else LEAF)
        if isinstance(node, Split):
            nodes += [node.below, node.above]
    return Forest(
        roots=np.zeros(1, np.int32),
        feature=np.array([getattr(node, "feature", LEAF) for node in nodes], np.int32),
        threshold=np.array([getattr(node, "threshold", 0) for node in nodes], np.float64),
        below=np.array(below, np.int32),
        missing_below=np.array([getattr(node, "missing_below", False) for node in nodes]),
        counts=np.array([node.counts for node in nodes], np.float32),
    )


def nested_tree(forest: Forest, tree: int = 0) -> Split | Leaf:
    def nest(node: int) -> Split | Leaf:
        if forest.feature[node] == LEAF:
            return Leaf(forest.counts[node].tolist(), node)
        below = int(forest.below[node])
        return Split(
            int(forest.feature[node]),
            float(forest.threshold[node]),
            nest(below),
            nest(below + 1),
            bool(forest.missing_below[node]),
            node,
        )

    return nest(int(forest.roots[tree]))


def tree_text(root: Split | Leaf, features: Sequence[str], classes: Sequence[str]) -> str:
    """The layout of the orbit paper's Figure 12: a leaf ends in (rows of its class/other rows)."""

    def verdict(leaf: Leaf) -> str:
        most = max(leaf.counts)
        return f"class {classes[leaf.counts.index(most)]} ({most:g}/{sum(leaf.counts) - most:g})"

    def lines(split: Split, indent: str) -> Iterator[str]:
        for child, sign, rail in ((split.below, "<", ":  "), (split.above, ">=", "   ")):
            question = f"{indent}{features[split.feature]} {sign} {split.threshold:.6g}:"
            if isinstance(child, Leaf):
                yield f"{question} {verdict(child)}"
            else:
                yield question
                yield from lines(child, indent + rail)

    return verdict(root) if isinstance(root, Leaf) else "\n".join(lines(root, ""))
