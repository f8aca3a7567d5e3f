"""The rotating tearing mode."""

from fluxmark.science.shots.arrays.verdicts.tearing import rotating_with_arrays
from fluxmark.science.shots.events.event_type import EventType
from fluxmark.science.shots.events.lasting import lasting_detector, summary_value

ROTATING_MODE = EventType(
    "RTM",
    "rotating tearing mode",
    "#e69f00",
    key="R",
    needs=("mirnov", "sxr"),
    detector=rotating_with_arrays(lasting_detector("RTM")),
    summaries=(
        summary_value("mode_onset", "Mode onset", "s"),
        summary_value("mode_frequency", "Mode frequency", "Hz"),
    ),
    aliases=("Tearing Mode", "Rotating Mode", "NTM"),
)
