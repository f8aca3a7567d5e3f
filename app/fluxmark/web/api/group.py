"""Working together: reviewers, undo and agreement."""

from dataclasses import dataclass

from fastapi import APIRouter

from fluxmark.services.domains import domain_named
from fluxmark.services.group import reviewers
from fluxmark.services.group.people import Person, Role
from fluxmark.services.group.reviewers import Invitation
from fluxmark.services.labels import agreement
from fluxmark.services.labels.agreement import AgreementReport
from fluxmark.services.labels.decisions import Decision
from fluxmark.services.labels.undo import undo
from fluxmark.services.paging import Page
from fluxmark.storage.label_log import Domain
from fluxmark.web.api.common import (
    Action,
    Anyone,
    Body,
    Name,
    Owner,
    Paging,
    Reviewer,
    Space,
    example,
)

router = APIRouter(tags=["Group"])


@dataclass(frozen=True)
class Me(Person):
    mdsplus: bool  # may fetch shots from a server that the owner has set


class Named(Body):
    model_config = example({"name": "reviewer-1"})
    name: Name


class NewReviewer(Named):
    role: Role = "reviewer"


class Undoing(Body):
    action: Action | None = None


@router.get("/me")
def who_am_i(workspace: Space, person: Anyone) -> Me:
    """Whose token this is."""
    may_fetch = bool(workspace.settings.mdsplus_server) and person.may_act_as("reviewer")
    return Me(person.name, person.role, may_fetch)


@router.get("/reviewers")
def list_reviewers(workspace: Space, window: Paging) -> Page[reviewers.Reviewer]:
    """Everyone but the first owner, who needs no entry."""
    return reviewers.list_reviewers(workspace, window)


@router.post("/reviewers", status_code=201)
def invite_reviewer(workspace: Space, _: Owner, body: NewReviewer) -> Invitation:
    """The token is shown only now."""
    return reviewers.invite(workspace, body.name, body.role)


@router.post("/reviewers/revoke", status_code=204)
def revoke_reviewer(workspace: Space, _: Owner, body: Named) -> None:
    """Their token stops working at once; their labels stay."""
    reviewers.revoke(workspace, body.name)


@router.post("/actions/{undone}/undo", status_code=201)
def undo_decision(
    workspace: Space, person: Reviewer, undone: Action, body: Undoing | None = None
) -> Decision:
    """Takes back the decision with this `action`, as new events. Undo that one to redo."""
    return undo(workspace, person, undone, body.action if body else None)


@router.get("/{domain}/agreement")
def reviewer_agreement(workspace: Space, domain: Domain) -> AgreementReport:
    """Cohen's κ between blind second opinions and the labels, by class and by pair."""
    return agreement.reviewer_agreement(workspace, domain_named(domain).opinions)
