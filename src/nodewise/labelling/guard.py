"""Who may talk to the server: the page at the printed address, and nobody else."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_REQUEST = 64_000

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """Lets through requests whose path starts with ``token``.

    A token in the path, unlike a cookie, is never sent to another port's server. ``ticket`` leads to
    it once: a browser is started with that, because other users can read a process's arguments.
    """

    def __init__(self, app: ASGIApp, token: str, ticket: str | None = None) -> None:
        self._app, self._token, self._ticket = app, token, ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await (self._answer_instead(scope) or self._app)(scope, receive, send_with_headers)

    def _answer_instead(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        # Any port: a tunnel from another machine may use a different one at its end.
        if host.partition(":")[0] not in ("127.0.0.1", "localhost"):
            return PlainTextResponse("This server answers only to 127.0.0.1 and localhost.", 403)
        if headers.get("origin", f"http://{host}") != f"http://{host}":
            return PlainTextResponse("This server answers only to its own page.", 403)
        first = scope["path"].removeprefix("/").partition("/")[0].encode()
        if self._ticket and secrets.compare_digest(first, self._ticket.encode()):
            self._ticket = None
            return RedirectResponse(f"/{self._token}/")
        if not secrets.compare_digest(first, self._token.encode()):
            return PlainTextResponse(
                "Open the address that `nodewise label` printed. It is new at each start.", 403
            )
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGEST_REQUEST:
            return PlainTextResponse(
                f"A request must state its size, of at most {LARGEST_REQUEST:,} bytes.", 413
            )
        return None
