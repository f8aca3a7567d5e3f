"""Every orbit feature, declared once with its meaning.

"log" is the base-10 logarithm. Lengths are shares of the orbit's own radius, after the section's
elongation and bend are undone. A spacing is the distance from one island of a chain to the next.
"""

from fluxmark.science.learning.feature import Feature

# Raise this whenever a feature's value changes: stored features and models are then made anew.
FEATURE_VERSION = 1

_PAPER = (
    "largest error of a parabola in any 2° window",
    "smallest error of a parabola in any 2° window",
    "mean error of a parabola over the windows",
    "how much the parabola's error varies between windows",
    "mean share of a window's 4×4 grid that holds points",
    "largest share of a window's 4×4 grid that holds points",
    "smallest share of a window's 4×4 grid that holds points",
    "share of the error's fine peaks and valleys that the density shares",
    "share of the error's fine peaks and valleys that the density mirrors",
    "share of the fine curves where error and density move together",
    "share of the error's coarse peaks and valleys that the density shares",
    "share of the error's coarse peaks and valleys that the density mirrors",
    "share of the coarse curves where error and density move together",
    "whether the points leave a gap of more than 10°",
)
_FIRST_PAPER_NUMBER = 3

_GEOMETRY = {
    "length": "number of points (log)",
    "axis_gap": "largest share of the turn round the axis without a point",
    "thickness": "distance of the points from a smooth curve (log)",
    "widest_stretch": "width of the band where it is widest (log)",
    "roughness": "typical jump across the band between neighbouring points (log)",
    "roughness_share": "mean jump between neighbouring points over the thickness (log)",
    "roughness_peak": "largest jump between neighbouring points over the typical one (log)",
    "above_plot_noise": "scatter over that of the plot's quieter orbits (log)",
    "tails": "weight of the points far from the smooth curve (log kurtosis; noise gives 0.5)",
    "hollowness": "share of the band's width that is one hole, over 10 points at a time",
    "long_hollowness": "share of the band's width that is one hole, over 32 points at a time",
    "lobe_hollowness": "largest hole across the band over its largest width",
    "pinch": "mean width of the band over its largest, 10 points at a time",
    "long_pinch": "mean width of the band over its largest, 32 points at a time",
    "largest_gap": "largest gap along the curve, as a share of the turn (log)",
    "gap_excess": "largest gap along the curve over the mean gap (log)",
    "empty_share": "share of the curve that lies in wide gaps",
    "gap_disorder": "how unlike neighbouring gaps are; a steady rotation repeats them (log)",
    "neighbour_scatter": "how far nearest neighbours fill an area (1) rather than a curve (0)",
    "typical_neighbour_scatter": "how far the typical neighbourhood fills an area (log)",
    "sea_hole": "largest hole across the band over its largest width, 125 points at a time",
    "sea_hollowness": "share of the band's width that is one hole, over 125 points at a time",
    "cut_out": "whether the line was saved only inside a window",
    "unordered": "whether the points are out of tracing order",
}

# Measured only for a line that was saved inside a window.
_ARCS = {
    "arc_scatter": "how far neighbourhoods in the section's own plane fill an area (log)",
    "arc_turning": "share of all directions through which the arcs turn; an island's tip gives 1",
    "arc_directions": "share of all directions in which some arc runs",
    "arc_crossing": "how directly the arcs ever run towards the axis, if that is given",
    "arc_round_axis": "share of the turn that the arcs span round the axis, if that is given",
    "arc_divergence_short": "growth of neighbours' distance in 10 saved punctures (log)",
    "arc_divergence_long": "growth of neighbours' distance in a third of those saved (log)",
    "arc_together": "share of neighbours that are still close after a third of those saved",
}

# Missing (NaN) when the points are not in tracing order.
_DYNAMICS = {
    "neighbour_divergence_short": "growth of neighbours' distance in 6 punctures (log)",
    "neighbour_divergence_medium": "growth of neighbours' distance in 40 punctures (log)",
    "neighbour_divergence_long": "growth of neighbours' distance in a third of the trace (log)",
    "neighbour_divergence_typical": "typical growth of neighbours' distance over the trace (log)",
    "final_separation": "distance of near neighbours a third of the trace later (log)",
    "noise_floor": "level of the spectrum between its lines: noise or chaos (log)",
    "line_foot": "level that a quarter of the spectrum exceeds, over the floor (log)",
    "line_shoulder": "level that 7% of the spectrum exceeds, over the floor (log)",
    "best_return": "how closely the orbit repeats itself after a long wait (log)",
    "return_excess": "how much worse the orbit repeats itself than a steady rotation would (log)",
    "rotation_disagreement": "turns by which the two halves' rotation numbers disagree (log)",
    "rotation_wandering": "range of the rotation number over six pieces of the trace (log)",
    "phase_misfit": "turns by which the points stray from a steady rotation (log)",
    "misfit_over_noise": "straying from a steady rotation over the noise floor (log)",
    "misfit_over_thickness": "straying along the curve over the thickness across it (log)",
    "misfit_memory": "how well straying along the curve persists for one return; noise gives 0",
    "thickness_over_noise": "thickness over the noise floor (log)",
    "radial_memory": "how well distance from the curve persists for one return; noise gives 0",
    "creep": "how steadily the points move outwards or inwards, as a drifting tracer's do",
    "period": "number of islands of the nearest resonance (log)",
    "slip": "spacings by which the rotation outruns that resonance over the trace (log)",
    "slip_share": "slip past the resonance over the whole swing; an island gives little (log)",
    "swing": "spacings that the orbit covers relative to the resonance (log)",
    "swing_near_one": "spacings covered, up to 1.5; an island stays below 1",
    "backtrack": "spacings by which the orbit ever turns back, up to 3; a surface never does",
    "backtrack_share": "turning back as a share of the swing, or of one spacing",
    "backtrack_over_noise": "turning back over what the noise would give (log)",
    "reversals": "number of times the orbit turns back (log of one more)",
    "uneven_swing_times": "how much the times between reversals differ (log)",
    "uneven_swings": "how much the distances between reversals differ (log)",
    "top_speed": "top speed past the resonance, in spacings per return (log)",
    "mean_speed_share": "mean speed past the resonance over the top speed",
    "lingering": "share of the time spent nearly at rest, as beside an X-point",
    "rarer_side": "share of the travel made on the rarer side of the resonance",
    "energy_spread": "how much the speed varies at one place; only a thick layer gives much",
    "folded_hole": "with all islands laid on one: the hole's share of the layer's width",
    "stillness": "slowest stretch of the motion past the resonance over the fastest (log)",
    "pendulum_energy": "energy of the best-fitting pendulum; 1 is the separatrix, less is trapped",
    "pendulum_misfit": "share of the squared speed that no pendulum explains (log)",
    "braking": "change of speed past the resonance over the trace, over the mean speed (log)",
    "braking_over_noise": "that change of speed over what the noise would give (log)",
    "stopping_distance": "spacings after which that braking would turn the orbit back (log)",
    "uneven_braking": "motion that steady braking leaves unexplained, over that braking (log)",
    "drift_misfit": "distance of the points from a surface that drifts steadily (log)",
    "drift_gain": "how much better a drifting surface fits than one that stays (log)",
    "drift_over_misfit": "drift over the trace, over what it leaves unexplained (log)",
    "plot_creep": "how steadily the plot's orbits move outwards or inwards together",
    "loop_misfit": "distance of the points from smooth island loops, over their width (log)",
    "loop_growth": "share by which the island loops grow or shrink over the trace (log)",
    "loop_memory": "how well distance from the loops repeats itself; noise gives little",
    "unexplained_misfit": "the loops' misfit that neither noise nor smaller islands explain (log)",
}

FEATURES: tuple[Feature, ...] = (
    *(
        Feature(f"f{number}", meaning, number)
        for number, meaning in enumerate(_PAPER, start=_FIRST_PAPER_NUMBER)
    ),
    *(Feature(name, meaning) for name, meaning in (_GEOMETRY | _ARCS | _DYNAMICS).items()),
)
FEATURE_NAMES = tuple(feature.name for feature in FEATURES)
PAPER_FEATURES = FEATURE_NAMES[: len(_PAPER)]
ARC_FEATURES = tuple(_ARCS)
DYNAMICS_FEATURES = tuple(_DYNAMICS)
