"""The locked mode."""

from fluxmark.science.shots.arrays.verdicts.tearing import locked_with_arrays
from fluxmark.science.shots.events.event_type import EventType
from fluxmark.science.shots.events.lasting import lasting_detector, summary_value

LOCKED_MODE = EventType(
    "LM",
    "locked mode",
    "#c063a3",
    key="L",
    needs=("mirnov", "sxr", "locked_mode", "rotation", "saddle"),
    detector=locked_with_arrays(lasting_detector("LM")),
    summaries=(
        summary_value("locking_time", "Locking", "s"),
        summary_value("unlocking_time", "Unlocking", "s"),
    ),
    aliases=("Locked Mode",),
)
