"""Which address shows which page."""

from collections.abc import Callable

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, JSONResponse

from fluxmark.web.pages.rendering import render

PAGES = {
    "/": "home",
    "/import": "import",
    "/export": "export",
    "/manage": "manage",
    "/group": "group",
    "/docs": "docs",
    "/orbits": "plots",
    "/orbits/plots/{id:int}": "plot",
    "/orbits/review": "orbit_review",
    "/orbits/grid": "orbit_grid",
    "/orbits/evaluation": "evaluation",
    "/orbits/models": "orbit_models",
    "/shots": "campaign",
    "/shots/{id:int}": "shot",
    "/shots/clusters": "clusters",
    "/shots/models": "shot_models",
}

router = APIRouter(include_in_schema=False)


def _page(name: str) -> Callable[[Request], HTMLResponse]:
    def show(request: Request) -> HTMLResponse:
        return render(request, f"{name}.html", **request.path_params)

    return show


for _path, _name in PAGES.items():
    router.add_api_route(_path, _page(_name), name=_name)


@router.get("/healthz")
async def health() -> JSONResponse:
    return JSONResponse({"status": "ok"})
