"""Templates, and what every page is told."""

from dataclasses import asdict
from typing import Any

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fluxmark.figures import palette
from fluxmark.science.orbits.plot import CLASSES, LETTERS
from fluxmark.science.shots.kmeans.samples import VARIABLES
from fluxmark.science.shots.shot import ROLES
from fluxmark.services.shots.event_types import list_event_types
from fluxmark.settings import ASSETS
from fluxmark.web.assets import asset_folders, modules_needed_by

_TEMPLATES = Environment(
    loader=FileSystemLoader(ASSETS / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_VOCABULARY = {
    "classes": CLASSES,
    "letters": LETTERS,
    "roles": ROLES,
    "cluster_variables": VARIABLES,
    "colours": palette.COLOURS,
}


def render(request: Request, template: str, status: int = 200, **page: Any) -> HTMLResponse:
    person = getattr(request.state, "person", None)
    events = list_event_types(request.app.state.workspace) if person and status == 200 else []
    html = _TEMPLATES.get_template(template).render(
        root=request.scope["root_path"],
        assets=asset_folders(),
        modules_needed_by=modules_needed_by,
        template=template.removesuffix(".html"),
        person=person,
        workspace_key=request.app.state.workspace.identity if person else None,
        vocabulary=_VOCABULARY | {"events": [asdict(kind) for kind in events]},
        page=page,
    )
    return HTMLResponse(html, status)
