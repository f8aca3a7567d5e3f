"""A stored shot's modes: the array's, with the numbers that reviewers have corrected.

A correction is a row of the label log, in a lane of its own. It names its mode by time and
frequency, so it still applies after the modes have been worked out again.
"""

from sqlalchemy import ColumnElement, Connection, exists

from fluxmark.science.shots.arrays.modes import Mode, find_modes, numbers_text, parse_numbers
from fluxmark.science.shots.events.event_type import ShotResults
from fluxmark.science.shots.timeline import Timeline
from fluxmark.storage import label_log
from fluxmark.storage.label_log import Head
from fluxmark.storage.schema import shot_modes, shots

MODE_LANE = " modes"  # no reviewer's name begins with a space


def correction_text(mode: Mode) -> str:
    return f"{numbers_text(mode.m, mode.n)} at {mode.frequency:.0f} Hz"


def correction_of(head: Head) -> Mode:
    assert head.value and head.start is not None and head.end is not None
    numbers, _, frequency, _ = head.value.split()
    m, n = parse_numbers(numbers)
    reason = f"{head.author} gave it the numbers {numbers}."
    return Mode(head.start, head.end, float(frequency), None, m, n, source="review", reason=reason)


def mode_heads(connection: Connection, shot_id: int) -> list[Head]:
    """One for each mode that was ever corrected, the newest last."""
    return label_log.heads_of(connection, "shots", shot_id, MODE_LANE)


def read_modes(
    connection: Connection, shot_id: int, results: ShotResults, best: Timeline
) -> list[Mode]:
    heads = mode_heads(connection, shot_id)
    return find_modes(results, best, [correction_of(head) for head in heads if head.value])


def has_mode(numbers: str | None, locks: bool | None) -> ColumnElement[bool]:
    """Picks the shots with such a mode. A number that is left open may be any."""
    m, n = parse_numbers(numbers) if numbers else (None, None)
    wanted = {"m": m, "n": n, "locks": locks}
    conditions = [
        shot_modes.c[name] == value for name, value in wanted.items() if value is not None
    ]
    return exists().where(shot_modes.c.shot_id == shots.c.id, *conditions)


def copy_modes(connection: Connection, shot_id: int, results: ShotResults, best: Timeline) -> None:
    """Keep what searches ask of them."""
    modes = read_modes(connection, shot_id, results, best)
    connection.execute(shot_modes.delete().filter_by(shot_id=shot_id))
    if kinds := {(mode.m, mode.n, mode.locks) for mode in modes}:
        rows = [{"shot_id": shot_id, "m": m, "n": n, "locks": locks} for m, n, locks in kinds]
        connection.execute(shot_modes.insert(), rows)
