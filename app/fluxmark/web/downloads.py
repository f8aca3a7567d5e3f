"""Files sent as they are made, in such a way that a client can tell when one is cut short."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from urllib.parse import quote

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from fluxmark.formats.tables.writing import parts_of
from fluxmark.services.exports.downloads import File

_MEDIA_TYPES = {"csv": "text/csv", "json": "application/json"}
_HELD_BACK_BYTES = 2**20


def download(request: Request, file: File) -> Response:
    """An early failure is answered as an error. A later one leaves out HTTP's closing chunk."""
    kind = _MEDIA_TYPES.get(file.name.rpartition(".")[2], "application/octet-stream")
    headers = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}"}
    parts, start = iter(file.parts), b""
    while len(start) < _HELD_BACK_BYTES:
        if (part := next(parts, None)) is None:
            return Response(start, headers=headers, media_type=kind)
        start += part
    whole: Iterator[bytes] = chain([start], parts)
    if request.scope["http_version"] == "1.0":  # nginx speaks it, and it has no closing chunk
        whole = _through_disk(whole, headers)
        whole = chain([next(whole)], whole)
    return StreamingResponse(whole, headers=headers, media_type=kind)


def _through_disk(parts: Iterable[bytes], headers: dict[str, str]) -> Iterator[bytes]:
    """Gives the first part once the file is complete, and its length is among the headers."""
    with tempfile.TemporaryFile() as file:
        file.writelines(parts)
        headers["Content-Length"] = str(file.tell())
        yield from parts_of(file)
