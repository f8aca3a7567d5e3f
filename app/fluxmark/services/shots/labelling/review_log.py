"""A reviewer's lane of a shot, as rows of the label log.

It is one row for each label, and one mark without an extent that holds its state and coverage.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from sqlalchemy import Connection

from fluxmark.errors import BadInput
from fluxmark.science.shots.events.vocabulary import Vocabulary
from fluxmark.science.shots.judgement import Judgement, Label, joined, merged_coverage
from fluxmark.science.shots.spans import Span
from fluxmark.services.shots.event_types import vocabulary
from fluxmark.storage import label_log
from fluxmark.storage.database import Record
from fluxmark.storage.label_log import MAIN_LANE, Entry, Head

UNREVIEWED = "unreviewed"
PARTIAL = "partial"  # labels were added or imported
EDITED = "edited"  # what the page showed was changed, or the whole lane was set
REVIEWED = "reviewed"  # accepted
STATES = (UNREVIEWED, PARTIAL, EDITED, REVIEWED)

_BEYOND_THE_RECORD = 0.002  # s: a model's edges fall on whole milliseconds, and a record's need not


@dataclass(frozen=True)
class ReviewerLane:
    mark: Head | None
    rows: Mapping[Label, Head]  # those in force
    types: Vocabulary

    @property
    def state(self) -> str:
        return (self.mark and self.mark.value) or UNREVIEWED

    @property
    def base(self) -> int | None:
        """The newest row, since every change renews the mark last."""
        return self.mark.id if self.mark else None

    @cached_property
    def judgement(self) -> Judgement:
        logged = (self.mark and self.mark.coverage) or {}
        coverage = (
            {self.types.current_name(event): [(start, end) for start, end in spans]}
            for event, spans in logged.items()
        )
        return Judgement(joined(self.rows), merged_coverage(*coverage))

    def entries_to(
        self, wanted: Judgement, mark: Entry, stamp: Callable[[Label], Entry], renew: bool = False
    ) -> list[Entry]:
        """What turns it into `wanted`. `mark` has the new state, and `stamp` a label's author."""
        kept = set(wanted.labels)
        entries = [
            replace(mark, start=label.start, end=label.end, value=None, supersedes=head.id)
            for label, head in self.rows.items()
            if label not in kept
        ]
        entries += [
            replace(stamp(label), start=label.start, end=label.end, value=label.event)
            for label in wanted.labels
            if label not in self.rows
        ]
        coverage = {event: list(spans) for event, spans in wanted.coverage.items()}
        # Every change renews the mark, so an undo can tell that the shot has changed since.
        if entries or renew or (mark.value, coverage) != (self.state, self.judgement.coverage):
            entries.append(replace(mark, coverage=coverage, supersedes=self.base))
        return entries


def read_review(
    connection: Connection,
    shot_id: int,
    lane: str = MAIN_LANE,
    until: int | None = None,
    near: Span | None = None,
) -> ReviewerLane:
    """With `near`, it has only the point events of that time, which is all that an edit needs."""
    types, mark, rows = vocabulary(connection), None, {}
    for head in label_log.heads_of(connection, "shots", shot_id, lane, until, near):
        if head.start is None or head.end is None:
            mark = head
        elif head.value is not None:
            rows[Label(head.start, head.end, types.current_name(head.value))] = head
    return ReviewerLane(mark, rows, types)


def next_state(state: str, at_least: str, reviewed: bool | None) -> str:
    """`reviewed` of None leaves an accepted shot accepted."""
    if reviewed is False and state == REVIEWED:
        return EDITED
    return REVIEWED if reviewed else max(state, at_least, key=STATES.index)


def checked(types: Vocabulary, shot: Record, label: Label) -> Label:
    """With its type's own spelling. An instant type may also be marked over a stretch of time."""
    kind = types[label.event]
    if label.start > label.end or (label.start == label.end and not kind.instant):
        raise BadInput(f"{_described(label)} does not end after it starts")
    if label.start < shot.start - _BEYOND_THE_RECORD or label.end > shot.end + _BEYOND_THE_RECORD:
        raise BadInput(
            f"{_described(label)} leaves shot {shot.name}, which lasts from {shot.start:.6g} to "
            f"{shot.end:.6g} s; times are in seconds"
        )
    return Label(label.start, label.end, kind.name)


def _described(label: Label) -> str:
    return f"The {label.event} from {label.start:.9g} to {label.end:.9g} s"
