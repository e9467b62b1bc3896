"""The routes: the page's files, its calls and its downloads."""

import inspect
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from nodewise.errors import InputError
from nodewise.io.store import StoreError
from nodewise.labelling.downloads import NAMES
from nodewise.labelling.record.ledger import ConflictError, UnusualError
from nodewise.labelling.session import Session
from nodewise.report.palette import THEME

_CALLS = (
    "status",
    "next",
    "next_doubtful",
    "open",
    "leave",
    "decide",
    "edit_classes",
    "undo",
    "choose_title",
    "history",
    "neighbours",
    "find",
)
_LARGEST_NUMBER = 2**53
_STATUS: dict[type, int] = {ConflictError: 409, UnusualError: 422, StoreError: 507}


def build_app(session: Session, prefix: str) -> Starlette:
    def call(name: str) -> Route:
        method = getattr(session, name)

        async def endpoint(request: Request) -> Response:
            return JSONResponse(await run_in_threadpool(method, **await _arguments(request, method)))

        return Route(f"/api/{name}", endpoint, methods=["POST"])

    def download(name: str) -> Route:
        headers = {"Content-Disposition": f'attachment; filename="{name}"'}
        return Route(f"/download/{name}", lambda _: Response(session.download(name), headers=headers))

    routes = [
        *map(call, _CALLS),
        *map(download, NAMES),
        Route("/theme.css", lambda _: FileResponse(THEME)),
        Mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True)),
    ]
    return Starlette(routes=[Mount(prefix, routes=routes)], exception_handlers={InputError: _refusal})


async def _arguments(request: Request, method: Any) -> dict[str, Any]:
    """The request's JSON object, if its fields are the method's parameters, with their types."""
    parameters = inspect.signature(method).parameters
    try:
        given = await request.json()
        JSONResponse(given)  # refuses NaN and halves of surrogate pairs
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict) or given.keys() != parameters.keys():
        raise InputError(f"This call takes a JSON object with: {', '.join(parameters)}.")
    for name, value in given.items():
        kind = parameters[name].annotation
        if not isinstance(value, kind) or (
            kind is int and (type(value) is bool or abs(value) > _LARGEST_NUMBER)
        ):
            raise InputError(f"This call cannot take that value for {name}.")
    return given


def _refusal(request: Request, error: Exception) -> Response:
    return PlainTextResponse(str(error), _STATUS.get(type(error), 400))
