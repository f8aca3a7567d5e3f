"""The application, assembled."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.security import HTTPBearer

from fluxmark.services.workspace import Workspace
from fluxmark.web.api import datasets, exports, group, jobs, models, safekeeping, uploads
from fluxmark.web.api.orbits import chains, plots, review
from fluxmark.web.api.orbits import files as orbit_files
from fluxmark.web.api.orbits import training as orbit_training
from fluxmark.web.api.shots import clusters, labels, modes, search, teaching
from fluxmark.web.api.shots import files as shot_files
from fluxmark.web.api.shots import training as shot_training
from fluxmark.web.assets import mount_assets
from fluxmark.web.errors import API_PREFIX, DOCUMENTED, handle_errors
from fluxmark.web.pages import routes
from fluxmark.web.preparation import Preparation, Steps
from fluxmark.web.security import Guard

# Fixed paths come before those that take a domain or an id in the same place.
_API = (
    *(orbit_files, chains, orbit_training, review, plots),
    *(shot_files, teaching, shot_training, clusters, search, labels, modes),
    *(datasets, uploads, jobs, exports, models, group, safekeeping),
)

_DESCRIPTION = """Send the token as `Authorization: Bearer TOKEN`. Times are seconds.
Lists take `limit` and `offset`. Long work answers 202 with a job; add `wait=SECONDS` to get its
result in the same call."""


def create_app(workspace: Workspace, first: Steps | None = None) -> FastAPI:
    """The steps `first` start at once, and the app answers with their progress until they end."""
    app = FastAPI(
        title="Fluxmark",
        version=version("fluxmark"),
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.workspace = workspace
    documents_the_token = Depends(HTTPBearer(auto_error=False))  # the guard enforces it
    for module in _API:
        app.include_router(
            module.router,
            prefix=API_PREFIX,
            responses=DOCUMENTED,
            dependencies=[documents_the_token],
        )
    app.include_router(routes.router)
    mount_assets(app)
    handle_errors(app)
    if first:
        app.add_middleware(Preparation(workspace, first).in_front_of)
    app.add_middleware(Guard, workspace=workspace)
    return app
