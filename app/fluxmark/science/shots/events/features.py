"""What is known of each millisecond. None of it depends on a signal's gain or units.

A stretch is the time between two changes: the edge of a mode or of a run of sawteeth, or the
start of a lasting shift in a level. A value is NaN where its signal is missing.
"""

import numpy as np

from fluxmark.science.arrays import Floats
from fluxmark.science.learning.feature import Feature

FEATURE_VERSION = 1

FEATURES = (
    Feature("mode_visible", "whether a signal could show a rotating mode"),
    Feature("in_mode", "whether a lasting oscillation is being tracked"),
    Feature("mode_duration", "the length of the tracked oscillation in ms"),
    Feature("mode_prominence", "the logarithm of the oscillation's power over the noise"),
    Feature("mode_frequency", "the oscillation's usual frequency in the stretch, in kHz"),
    Feature("mode_strength", "the oscillation's amplitude over the shot's strongest"),
    Feature("mode_share", "the oscillation's share of the signal's variance"),
    Feature("mode_steadiness", "the share of the amplitude that lasts all through a sawtooth"),
    Feature("mode_clarity", "how clear of the noise the oscillation is in the stretch, up to 1"),
    Feature("mode_from_sxr", "whether modes are tracked in soft X-ray, for want of a probe"),
    Feature("teeth_visible", "whether the soft X-ray signal could show sawteeth"),
    Feature("in_sawteeth", "whether crashes are repeating"),
    Feature("crash_count", "the number of crashes in this run"),
    Feature("crash_size", "the usual drop at a crash, as a share of the level"),
    Feature("crash_significance", "the usual crash in standard deviations of the noise"),
    Feature("sawtooth_period", "the time between crashes in ms"),
    # From here on: the signs of a locked mode, and the setting.
    Feature("slowing_before", "the share of its frequency that the last mode lost as it ended"),
    Feature("fading_before", "the ms over which the last mode faded"),
    Feature("spin_up_after", "the share of its frequency that the next mode lacks as it starts"),
    Feature("sawteeth_before", "whether sawteeth were the last activity before this stretch"),
    Feature("level", "the stretch's soft X-ray level over the shot's high level"),
    Feature("level_over_before", "the soft X-ray level over that of the stretch before"),
    Feature("level_over_after", "the soft X-ray level over that of the stretch after"),
    Feature("level_step_in", "the level soon after the stretch begins over that just before"),
    Feature("level_step_out", "the level just before the stretch ends over that soon after"),
    Feature("level_over_last_activity", "the level over that of the last sawteeth or mode"),
    Feature("level_over_next_activity", "the level over that of the next sawteeth or mode"),
    Feature("level_over_lowest", "the level over the lowest since the last activity"),
    Feature("level_trend", "the soft X-ray level late in the stretch over that at its middle"),
    Feature("rotation_shift", "the rotation's relative distance from that of unhindered plasma"),
    Feature("rotation_significance", "that distance in units of the scatter between frames"),
    Feature("rotation_shift_now", "the relative distance at this very millisecond"),
    Feature("locked_signal", "the locked-mode signal as a share of its highest"),
    Feature("locked_significance", "the locked-mode signal in units of its own wander"),
    Feature("rmp", "the RMP current at the start of the stretch, as a share of its highest"),
    Feature("lock_signs", "the signs of a locked mode less those against, each counting about 1"),
    Feature("on_flat_top", "whether the plasma current is steady"),
    Feature("stretch_length", "the length of the stretch in ms"),
    Feature("since_change", "the ms since the stretch began"),
    Feature("until_change", "the ms until the stretch ends"),
)
FEATURE_NAMES = tuple(feature.name for feature in FEATURES)

# What a simulation cannot know about another machine, or about where its reviewers put an edge.
# The shipped model leaves these alone, and a refit may use them.
LOCAL_FEATURES = (
    "mode_duration",
    "mode_prominence",
    "mode_frequency",
    "mode_strength",
    "mode_share",
    "mode_steadiness",
    "crash_size",
    "sawtooth_period",
    "since_change",
    "until_change",
)
PORTABLE_FEATURES = tuple(name for name in FEATURE_NAMES if name not in LOCAL_FEATURES)


def portable_view(features: Floats) -> Floats:
    """The rows as the shipped model sees them.

    Simulated modes and sawteeth keep to a bright flat-top, and real ones do not. So what is there
    to find locks is hidden where it could only overrule an oscillation or a crash that was seen.
    """
    view, column = features.copy(), FEATURE_NAMES.index
    view[features[:, column("in_mode")] > 0, column("slowing_before") :] = np.nan
    setting = [column(name) for name in FEATURE_NAMES if name.startswith(("level", "on_flat_top"))]
    view[np.flatnonzero(features[:, column("in_sawteeth")])[:, None], setting] = np.nan
    return view
