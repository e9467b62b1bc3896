"""Serving a session on the loopback interface."""

import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing

import uvicorn

from nodewise.errors import InputError
from nodewise.labelling.app import build_app
from nodewise.labelling.guard import Guard
from nodewise.labelling.session import Session


def listen(port: int) -> socket.socket:
    """Take a port, or any free one for 0."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another --port.") from None
    # Otherwise each answer's body waits 40 ms for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(session: Session, listener: socket.socket, announce: Callable[[str], None], browser: bool) -> None:
    """Pass the page's address to ``announce``, and answer until interrupted."""
    root = f"http://127.0.0.1:{listener.getsockname()[1]}"
    token, ticket = secrets.token_urlsafe(24), secrets.token_urlsafe(24)
    app = Guard(build_app(session, f"/{token}"), token, ticket if browser else None)
    config = uvicorn.Config(
        app, log_level="error", lifespan="off", ws="none", proxy_headers=False, timeout_graceful_shutdown=2
    )

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            session.learner.close()  # first, so that no download is left waiting for the model
            await super().shutdown(sockets)

    with closing(session.learner):
        session.learner.start(wait=session.starts_from_names)
        announce(f"{root}/{token}/")
        if browser:
            threading.Thread(target=webbrowser.open, args=(f"{root}/{ticket}/",), daemon=True).start()
        Server(config).run([listener])
