import numpy as np

from fluxmark.science.orbits.classifier.verdict import verdict


def test_a_clear_answer_has_no_note():
    assert verdict(np.array([0.01, 0.0, 0.97, 0.02]), 300) == ("island", 0.97, "")


def test_a_doubtful_answer_names_both_classes_and_asks_for_a_longer_trace():
    label, confidence, note = verdict(np.array([0.4, 0.05, 0.55, 0.0]), 300)
    assert (label, confidence) == ("island", 0.55)
    assert "island and quasiperiodic" in note
    assert "1,200 points or longer" in note


def test_a_line_in_a_window_gets_a_class_only_if_it_is_clear():
    unclear = verdict([0.8, 0.0, 0.2, 0.0], 500, in_window=True)
    assert (unclear.label, unclear.confidence) == ("unknown", None)
    assert "quasiperiodic and island" in unclear.note
    assert verdict([0.95, 0.0, 0.05, 0.0], 500, in_window=True).label == "quasiperiodic"
    assert verdict([0.0, 0.4, 0.05, 0.55], 500, in_window=True).label == "stochastic"
