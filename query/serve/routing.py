"""What the routes share."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request

from ppdb.query.serve.problems import described
from ppdb.query.serve.served import Served


async def served_by(request: Request) -> Served:
    return request.app.state.served


Serving = Annotated[Served, Depends(served_by)]


def api_router(*statuses: int) -> APIRouter:
    """`statuses` are the errors of its routes, besides those that any route may give."""
    return APIRouter(prefix="/api", responses=described(*sorted([400, 403, 422, 431, 500, *statuses])))
