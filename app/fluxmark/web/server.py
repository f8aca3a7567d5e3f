"""Listen, say where, and open the browser."""

import errno
import gc
import html
import socket
import sys
import threading
import webbrowser
from collections.abc import Callable
from urllib.parse import quote

import uvicorn

from fluxmark.errors import Unavailable
from fluxmark.services.upkeep import start_upkeep
from fluxmark.services.workspace import Workspace
from fluxmark.storage.files import written_whole
from fluxmark.web.app import create_app
from fluxmark.web.preparation import Steps

FIRST_PORT = 8765
_PORTS_TRIED = 20
_THREAD_TURN_SECONDS = 0.0005  # a request takes the GIL dozens of times, from jobs that want it too


def listen(host: str, port: int | None) -> socket.socket:
    """On `port`, or else on the first free one from `FIRST_PORT`."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for candidate in range(FIRST_PORT, FIRST_PORT + _PORTS_TRIED) if port is None else [port]:
        try:
            listener = socket.create_server((host, candidate), family=family, backlog=512)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise Unavailable(f"Cannot listen on {host}: {error.strerror}") from error
        else:
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise Unavailable(f"Port {candidate} is in use; choose another with --port")


def serve(
    workspace: Workspace,
    listener: socket.socket,
    browser: bool,
    say: Callable[[str], object],
    first: Steps,
) -> None:
    settings = workspace.settings
    start_upkeep(workspace)
    app = create_app(workspace, first)
    host = {"0.0.0.0": "127.0.0.1", "::": "[::1]", "::1": "[::1]"}.get(settings.host, settings.host)
    address = f"http://{host}:{listener.getsockname()[1]}{settings.root_path}/"
    link = f"{address}?token={quote(workspace.owner_token, safe='')}"
    say(f"Fluxmark is serving {workspace.folder}")
    if sys.stderr.isatty():
        say(f"Open {link}")
    else:  # this output is going into a log
        where = "FLUXMARK_TOKEN" if settings.token else workspace.folder / "token"
        say(f"Open {address} and sign in with the token in {where}")
    if browser:
        _open_privately(workspace, link)
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    gc.freeze()  # or each full collection walks every imported module, and stalls a request
    # No access log: the first link's address holds the token.
    config = uvicorn.Config(app, access_log=False, log_level="warning", ws="none")
    uvicorn.Server(config).run([listener])


def _open_privately(workspace: Workspace, link: str) -> None:
    """Through a private file, since other users of the machine can read a command line."""
    page = workspace.folder / "open.html"
    with written_whole(page) as file:
        file.write(f'<meta http-equiv="refresh" content="0;url={html.escape(link)}">'.encode())
    threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
