"""The tree printed in Figure 12 of Kamath (2022)."""

from fluxmark.science.learning.tree import Leaf, Split
from fluxmark.science.orbits.features.catalogue import PAPER_FEATURES
from fluxmark.science.orbits.plot import LETTERS


def _split(number: int, threshold: float, below: Split | Leaf, above: Split | Leaf) -> Split:
    return Split(PAPER_FEATURES.index(f"f{number}"), threshold, below, above)


def _leaf(letter: str, right: int, wrong: int) -> Leaf:
    """The figure does not give the classes of a leaf's other orbits, so they are shared evenly.

    One leaf, S (2/3), needs this reading: its class has the most orbits but not half of them.
    """
    others = wrong / (len(LETTERS) - 1)
    return Leaf([right if each == letter else others for each in LETTERS.values()])


FIGURE_12 = _split(
    16,
    0.5,
    _split(
        6,
        0.0254451,
        _split(
            6,
            0.00402432,
            _split(
                13,
                0.875,
                _leaf("Q", 531, 0),
                _split(11, 0.0618687, _leaf("Q", 17, 0), _leaf("I", 7, 1)),
            ),
            _split(
                4,
                0.000891132,
                _split(
                    5,
                    0.0561031,
                    _split(
                        12,
                        0.654276,
                        _split(
                            4,
                            0.00048728,
                            _split(12, 0.515885, _leaf("S", 41, 0), _leaf("S", 4, 3)),
                            _split(
                                12,
                                0.416771,
                                _split(7, 0.334634, _leaf("S", 14, 1), _leaf("Q", 3, 0)),
                                _leaf("Q", 8, 0),
                            ),
                        ),
                        _leaf("Q", 21, 0),
                    ),
                    _leaf("R", 8, 0),
                ),
                _split(
                    15,
                    0.363317,
                    _split(3, 0.0837068, _leaf("Q", 4, 1), _leaf("S", 12, 0)),
                    _split(
                        6,
                        0.0142841,
                        _leaf("Q", 151, 1),
                        _split(
                            5,
                            0.0638765,
                            _split(
                                10,
                                0.1125,
                                _leaf("S", 4, 0),
                                _split(3, 0.101987, _leaf("Q", 10, 0), _leaf("S", 3, 1)),
                            ),
                            _leaf("Q", 23, 0),
                        ),
                    ),
                ),
            ),
        ),
        _split(
            8,
            0.8125,
            _split(
                4,
                0.00613825,
                _split(
                    7,
                    0.195314,
                    _leaf("I", 5, 0),
                    _split(
                        15,
                        0.481,
                        _leaf("S", 99, 0),
                        _split(
                            8,
                            0.6875,
                            _split(9, 0.125, _leaf("S", 34, 0), _leaf("S", 9, 3)),
                            _leaf("R", 7, 0),
                        ),
                    ),
                ),
                _split(
                    13,
                    0.166667,
                    _leaf("S", 14, 3),
                    _split(
                        8,
                        0.625,
                        _leaf("S", 8, 0),
                        _split(3, 0.501971, _leaf("S", 2, 3), _leaf("R", 43, 1)),
                    ),
                ),
            ),
            _leaf("R", 347, 1),
        ),
    ),
    _split(
        10,
        0.121403,
        _leaf("I", 261, 0),
        _split(
            5, 0.239159, _leaf("I", 146, 4), _split(9, 0.125, _leaf("R", 5, 0), _leaf("I", 19, 1))
        ),
    ),
)
