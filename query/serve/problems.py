"""Every error as JSON, with its remedy."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from ppdb.errors import DamagedError, DatabaseError, Error, InputError, summary
from ppdb.surrogates import without_surrogates

Code = Literal[
    "invalid",
    "unsupported",
    "forbidden",
    "read_only",
    "not_found",
    "wrong_method",
    "too_large",
    "not_json",
    "missing_extra",
    "busy",
    "unavailable",
    "damaged",
    "internal",
]
_MEANINGS = {
    400: "The request cannot be answered as given, or the database lacks what it needs.",
    403: "The Host or Origin is foreign, or the server has no file to write to.",
    404: "There is no such correction.",
    413: "The body is too large.",
    415: "The body is not declared as application/json.",
    422: "A field is missing, unknown, of the wrong type or past its limit, or the JSON is malformed.",
    431: "The address and the headers are too long.",
    500: "The database is damaged, or ppdb has a fault.",
    501: "An extra is not installed.",
    503: "Too many requests are waiting, or a model or a file is not available.",
}
_SEE_DESCRIPTION = "/openapi.json describes each route"
_SEND_JSON = "send one JSON object, in UTF-8"
# The library's messages name the command line's options, which are fields here.
_OPTION = re.compile(r"(?<![\w'\"-])--(at|context|simpler)\b")
_PAST_A_LIMIT = ("string_too_long", "too_long", "less_than_equal")


@dataclass
class Problem:
    """What went wrong, and what to do about it. A program should test `code`."""

    code: Code
    error: str
    remedy: str


class Refusal(Exception):
    def __init__(self, status: int, code: Code, error: str, remedy: str) -> None:
        self.status = status
        self.problem = Problem(code, without_surrogates(error), without_surrogates(remedy))

    def response(self, headers: Mapping[str, str] | None = None) -> JSONResponse:
        headers = {"Retry-After": "1"} if self.problem.code == "busy" else headers
        return JSONResponse(asdict(self.problem), self.status, headers)


def described(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """Some errors, as a route's `responses`."""
    return {status: {"model": Problem, "description": _MEANINGS[status]} for status in statuses}


def answer_errors(app: FastAPI) -> None:
    for kind in (Refusal, Error, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, Refusal):
        return error.response()
    if isinstance(error, Error):
        return _of_ours(error).response()
    if isinstance(error, RequestValidationError):
        return _of_field(error.errors()[0]).response()
    if isinstance(error, HTTPException):
        return _of_framework(request, error).response(error.headers)
    remedy = "this is a fault of ppdb's, so please report it with the traceback that the server printed"
    return Refusal(500, "internal", f"unexpected {type(error).__name__}", remedy).response()


def _of_ours(error: Error) -> Refusal:
    cause, _, remedy = _OPTION.sub(r"`\1`", str(error)).rpartition("; ")
    if not cause:
        cause, remedy = remedy, _SEE_DESCRIPTION
    if isinstance(error, InputError):
        return Refusal(400, "invalid", cause, remedy)
    if isinstance(error, DamagedError):
        return Refusal(500, "damaged", cause, remedy)
    if isinstance(error, DatabaseError):
        return Refusal(400, "unsupported", cause, remedy)
    if remedy.startswith("run pip install"):
        return Refusal(501, "missing_extra", cause, remedy)
    return Refusal(503, "unavailable", cause, remedy)


def _of_field(fault: Mapping[str, Any]) -> Refusal:
    """`fault` is one of pydantic's errors. Its place starts with "body" or "query"."""
    kind, place = fault["type"], fault["loc"][1:]
    if kind == "json_invalid":
        return Refusal(422, "invalid", f"the body is not valid JSON at character {place[0]}", _SEND_JSON)
    name = f"`{'.'.join(map(str, place))[:60]}`" if place else "the body"
    if kind == "string_unicode":
        remedy = "send whole characters, which a text that was cut in UTF-16 may not have"
        return Refusal(422, "invalid", f"{name} has a lone surrogate", remedy)
    if not place:
        return Refusal(422, "invalid", "the body is no JSON object", _SEND_JSON)
    if kind == "missing":
        return Refusal(422, "invalid", f"{name} is missing", f"give it, as {_SEE_DESCRIPTION}")
    if kind == "extra_forbidden":
        return Refusal(422, "invalid", f"{name} is unknown here", f"leave it out, as {_SEE_DESCRIPTION}")
    cause = f"{name}: {fault['msg'][0].lower()}{fault['msg'][1:]}"
    if kind in _PAST_A_LIMIT:
        return Refusal(422, "invalid", cause, "give less, or split the request up")
    return Refusal(422, "invalid", cause, f"correct it, as {_SEE_DESCRIPTION}")


def _of_framework(request: Request, error: HTTPException) -> Refusal:
    path = request.scope["path"][:100]
    if error.status_code == 404:
        return Refusal(404, "not_found", f"there is nothing at {path}", _SEE_DESCRIPTION)
    if error.status_code == 405:
        allowed = (error.headers or {}).get("Allow", "another method")
        return Refusal(405, "wrong_method", f"{path} takes no {request.method}", f"use {allowed}")
    return Refusal(
        error.status_code, "invalid", f"cannot read the body ({summary(error.__cause__ or error)})", _SEND_JSON
    )
