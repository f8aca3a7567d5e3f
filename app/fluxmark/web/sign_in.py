"""Whose request this is: the token in a link, a header or a cookie."""

import zlib
from typing import Any
from urllib.parse import unquote, urlencode

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from fluxmark.errors import Unauthenticated
from fluxmark.services.group.people import Person
from fluxmark.services.group.reviewers import authenticate
from fluxmark.services.workspace import Workspace

_COOKIE_SECONDS = 30 * 24 * 3600


def identify(workspace: Workspace, request: Request, linked: str) -> Person:
    """A page names the workspace and the person that it shows, and acts for no others.

    Each refusal is a 401, on which the page keeps its decisions and sends them again later.
    """
    if request.headers.get("fluxmark-workspace", "") not in ("", workspace.identity):
        raise Unauthenticated(
            "Another workspace now answers at this address, or the data was restored from a backup"
        )
    person = _owner_of_token(workspace, request, linked)
    shown = unquote(request.headers.get("fluxmark-reviewer", ""))
    if shown and shown != person.name:
        raise Unauthenticated(
            f"This browser is now signed in as {person.name}. "
            f"To go on as {shown}, open your own link again"
        )
    return person


def _owner_of_token(workspace: Workspace, request: Request, linked: str) -> Person:
    if given := linked or _bearer(request):
        token, refusal = given, "This token is not valid: it is mistyped, or it has been revoked"
    elif kept := request.cookies.get(_cookie(workspace, request)["key"]):
        token, refusal = (
            kept,
            "Your token has been revoked or replaced; ask the owner for another",
        )
    else:
        raise Unauthenticated("You are not signed in; a token is needed", token_given=False)
    if person := authenticate(workspace, token):
        return person
    raise Unauthenticated(refusal, token_given=True)


def signed_in(workspace: Workspace, request: Request, token: str) -> Response:
    """Moves the token from the address bar into a cookie that scripts cannot read."""
    rest = urlencode([pair for pair in request.query_params.multi_items() if pair[0] != "token"])
    path = "/" + request.scope["path"].lstrip("/\\")  # "//host" would leave this site
    response = RedirectResponse(f"{path}?{rest}" if rest else path, 303)
    response.set_cookie(value=token, max_age=_COOKIE_SECONDS, **_cookie(workspace, request))
    return response


def signed_out(workspace: Workspace, request: Request) -> Response:
    response = RedirectResponse(f"{request.scope['root_path']}/", 303)
    response.delete_cookie(**_cookie(workspace, request))
    return response


def _cookie(workspace: Workspace, request: Request) -> dict[str, Any]:
    return {
        # Cookies ignore ports, and one person may have several workspaces open.
        "key": f"fluxmark-{zlib.crc32(bytes(workspace.folder)):x}",
        "path": request.scope["root_path"] or "/",
        "secure": request.scope["scheme"] == "https",
        "httponly": True,
    }


def _bearer(request: Request) -> str | None:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else None
