"""A reviewer's yes or no to one found event, saved as a label with its coverage."""

from dataclasses import dataclass, replace
from functools import partial

from sqlalchemy import Connection

from fluxmark.science.shots import spans
from fluxmark.science.shots.judgement import Judgement, Label, merged_coverage, occupied
from fluxmark.science.shots.timeline import INSTANT_TOLERANCE
from fluxmark.services.group.people import Person
from fluxmark.services.labels.decisions import Decision, decide
from fluxmark.services.shots.labelling.review_copies import copy_labels
from fluxmark.services.shots.labelling.review_log import PARTIAL, next_state
from fluxmark.services.shots.labelling.review_view import ShotInReview
from fluxmark.services.workspace import Workspace
from fluxmark.storage import label_log
from fluxmark.storage.label_log import Entry


@dataclass(frozen=True)
class Spot:
    """A stretch of one shot, or an instant, whose two times are equal."""

    shot_id: int
    start: float
    end: float


def reach_of(start: float, end: float) -> spans.Span:
    """The time that an answer about this spot covers."""
    return (start, end) if start < end else (start - INSTANT_TOLERANCE, end + INSTANT_TOLERANCE)


def answer(
    workspace: Workspace,
    person: Person,
    spot: Spot,
    event: str,
    is_event: bool,
    action: str | None = None,
) -> Decision:
    """A label, or the absence of one, which covers the spot and says nothing of other time.

    It removes no label, so it needs no `base`.
    """

    def draft(connection: Connection) -> list[Entry]:
        view = ShotInReview.read(connection, spot.shot_id)
        (label,) = view.checked([Label(spot.start, spot.end, event)])
        own: Judgement = view.lane.judgement
        reach = list(spans.within([reach_of(spot.start, spot.end)], view.shot.start, view.shot.end))
        if is_event and not spans.intersection(occupied(own.labels_of(label.event)), reach):
            own = own.edited((), [label])
        covering = replace(own, coverage=merged_coverage(own.coverage, {label.event: reach}))
        mark = Entry(
            domain="shots",
            subject_id=spot.shot_id,
            value=next_state(view.lane.state, PARTIAL, None),
            author=person.name,
            source=label_log.REVIEW,
        )
        return view.lane.entries_to(covering, mark, lambda _: mark, renew=True)

    return decide(workspace, person, action, draft, partial(copy_labels, workspace), {spot.shot_id})
