"""The guard in front of every route: host, origin, token and size, before any body is read."""

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fluxmark.errors import FluxmarkError, Forbidden, TooLarge
from fluxmark.formats import limits
from fluxmark.services.workspace import Workspace
from fluxmark.web import sign_in
from fluxmark.web.errors import API_PREFIX, error_response, route_path

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")

_HEADERS = {
    # Plotly writes style elements, and draws exported figures through data: and blob: images.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; "
        "object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Guard:
    def __init__(self, app: ASGIApp, workspace: Workspace) -> None:
        self._app = app
        self._workspace = workspace
        self._public_hosts = set(workspace.settings.allowed_hosts)
        self._hosts = {*LOOPBACK, workspace.settings.host.lower(), *self._public_hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        prefix = scope["root_path"] = self._workspace.settings.root_path
        if not f"{scope['path']}/".startswith(f"{prefix}/"):
            scope["path"] = prefix + scope["path"]  # some proxies strip it, and some do not
        request, app = Request(scope), self._app
        try:
            app = await self._admit(request) or app
            receive = _limited(request, receive)
        except FluxmarkError as error:
            app = error_response(request, error)
        return await app(scope, receive, send_with_headers)

    async def _admit(self, request: Request) -> Response | None:
        """Raises to refuse. Returns a response only when someone signs in or out."""
        path = route_path(request)
        if path == "/healthz":
            return None
        self._check_host_and_origin(request)
        if path.startswith("/static/"):
            return None
        if path == "/sign-out" and request.method == "POST":
            return sign_in.signed_out(self._workspace, request)
        is_page = request.method == "GET" and not path.startswith(API_PREFIX)
        linked = request.query_params.get("token", "").strip() if is_page else ""
        request.state.person = await run_in_threadpool(
            sign_in.identify, self._workspace, request, linked
        )
        return sign_in.signed_in(self._workspace, request, linked) if linked else None

    def _check_host_and_origin(self, request: Request) -> None:
        """Against DNS rebinding, and against another site's page using the browser's cookie."""
        host = request.headers.get("host", "").lower()
        if _without_port(host) not in self._hosts:
            raise Forbidden("This host name is not served; add it to FLUXMARK_ALLOWED_HOSTS")
        if (origin := request.headers.get("origin")) is not None:
            source = origin.lower().partition("://")[2]
            if source != host and source not in self._public_hosts:
                raise Forbidden("Requests from other sites' pages are refused")


def _without_port(host: str) -> str:
    name, _, port = host.rpartition(":")
    return name if port.isdigit() else host


def _limited(request: Request, receive: Receive) -> Receive:
    """Refuses by the declared length at once, and by the real one as it arrives."""
    is_upload = request.headers.get("content-type", "").startswith("multipart/")
    most = (limits.UPLOAD_BYTES if is_upload else limits.JSON_BYTES).most
    refusal = TooLarge(f"A request of this kind may hold at most {most // 2**20:,} MB")
    if int(request.headers.get("content-length") or 0) > most:
        raise refusal
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > most:
            raise refusal
        return message

    return counted
