"""The one shape in which every failure is answered."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from pydantic import BaseModel
from starlette.exceptions import HTTPException

from fluxmark import errors
from fluxmark.web.pages.rendering import render

API_PREFIX = "/api/v1"

_STATUS = {
    errors.Unauthenticated: 401,
    errors.Forbidden: 403,
    errors.NotFound: 404,
    errors.Conflict: 409,
    errors.TooLarge: 413,
    errors.Damaged: 424,
    errors.Unavailable: 503,
    errors.DatabaseDamaged: 503,
}


class Problem(BaseModel):
    code: str
    message: str
    details: dict[str, Any] = {}


class ErrorBody(BaseModel):
    error: Problem


DOCUMENTED: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": ErrorBody, "description": "Refused; nothing was changed"},
    503: {"model": ErrorBody, "description": "The disk or the database failed; send it again"},
}


def route_path(request: Request) -> str:
    return str(request.scope["path"]).removeprefix(request.scope["root_path"])


def error_response(request: Request, error: Exception) -> Response:
    status, problem = _described(error)
    headers = dict(getattr(error, "headers", None) or {})
    if status == HTTPStatus.UNAUTHORIZED:
        headers["WWW-Authenticate"] = "Bearer"
    is_browsing = "text/html" in request.headers.get("accept", "")
    if is_browsing and not route_path(request).startswith(API_PREFIX):
        page = "sign_in.html" if status == HTTPStatus.UNAUTHORIZED else "error.html"
        return render(request, page, status, problem=problem, query=request.query_params)
    body = ErrorBody(error=problem).model_dump_json()
    return Response(body, status, headers, "application/json")


def _described(error: Exception) -> tuple[int, Problem]:
    def problem(code: str, message: str, **details: Any) -> Problem:
        # A message may quote a client's text, which need not be valid Unicode.
        printable = message.encode(errors="replace").decode()
        return Problem(code=code, message=printable, details=details)

    match error:
        case errors.FluxmarkError():
            return _STATUS.get(type(error), 422), problem(error.code, str(error), **error.details)
        case RequestValidationError():
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5])
            return 422, problem(errors.BadInput.code, "; ".join(faults))
        case HTTPException(__cause__=errors.FluxmarkError() | OSError() as cause):
            return _described(cause)  # FastAPI wraps what goes wrong while it reads a body
        case HTTPException():
            code = HTTPStatus(error.status_code).name.lower()
            return error.status_code, problem(code, error.detail)
        case OSError():
            return 503, problem(errors.Unavailable.code, f"The disk failed: {error.strerror}")
    return 500, problem("internal", "An unexpected error; the server's log has details")


def handle_errors(app: FastAPI) -> None:
    for kind in (errors.FluxmarkError, RequestValidationError, HTTPException, OSError, Exception):
        app.add_exception_handler(kind, error_response)
