"""The web application: the API's routes, and the page's files."""

from contextlib import suppress
from importlib.resources import files
from pathlib import PurePath

from fastapi import FastAPI, Request, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from ppdb.query.serve import correction_routes, lookup_routes, text_routes
from ppdb.query.serve.address import Address
from ppdb.query.serve.guard import Guard
from ppdb.query.serve.problems import answer_errors
from ppdb.query.serve.served import Served
from ppdb.version import VERSION

_PAGE = files(__package__) / "page"
# Not by `mimetypes`, since Windows' registry may call a script plain text.
_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".ico": "image/x-icon",
}
_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def make_app(served: Served, address: Address) -> ASGIApp:
    app = FastAPI(
        title="ppdb",
        version=VERSION,
        description="Paraphrases from one database. Offsets count Unicode code points, and a span's end is left out.",
        # These two pages would load their scripts from elsewhere.
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.served = served
    answer_errors(app)
    for routes in (lookup_routes, text_routes, correction_routes):
        app.include_router(routes.router)
    for file in _PAGE.iterdir():
        if PurePath(file.name).suffix in _MEDIA_TYPES:
            app.add_route("/" if file.name == "index.html" else f"/{file.name}", _page_file, include_in_schema=False)
    return Guard(_with_direct_lookups(app), address)


def _with_direct_lookups(app: FastAPI) -> ASGIApp:
    """A lookup skips the framework's middleware and routing, which would take most of its time.

    One that fails is repeated there, to get its error.
    """

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        answer: ASGIApp = app
        if scope["path"] == "/api/lookup" and scope["method"] == "GET":
            scope["app"] = app
            with suppress(Exception):
                answer = await lookup_routes.lookup(Request(scope))
        await answer(scope, receive, send)

    return dispatch


def _page_file(request: Request) -> Response:
    name = request.scope["path"][1:] or "index.html"
    return Response((_PAGE / name).read_bytes(), headers=_PAGE_HEADERS, media_type=_MEDIA_TYPES[PurePath(name).suffix])
