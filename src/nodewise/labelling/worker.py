"""An object in a process of its own, so that its work never holds the page's interpreter lock."""

import multiprocessing
import os
import signal
import threading
import warnings
from multiprocessing.connection import Connection
from typing import Any

from nodewise.errors import InputError, at_terminal
from nodewise.progress import silence


class WorkerError(InputError):
    """A call failed, or the process ended. The next call starts a new one."""


class Worker:
    """Calls the methods of a copy of ``resident``, one call at a time."""

    def __init__(self, resident: object) -> None:
        self._resident = resident
        self._turn = threading.Lock()
        self._process: Any = None
        self._closed = False

    def call(self, method: str, *arguments: Any) -> Any:
        with self._turn:
            try:
                if self._closed:
                    raise EOFError
                if self._process is None or not self._process.is_alive():
                    self._start()
                self._pipe.send((method, arguments))
                failure, result = self._pipe.recv()
            except (EOFError, OSError):
                cause = "nodewise is stopping" if self._closed else "perhaps it ran out of memory"
                raise WorkerError(f"The model's process ended: {cause}.") from None
        if failure:
            raise WorkerError(failure)
        return result

    def close(self) -> None:
        self._closed = True
        if self._process is not None:
            self._process.kill()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with theirs:
            process.start()
        self._process = process
        self._pipe.send(self._resident)


def _serve(pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore")  # a fit to three labels has much to warn of, and the next is under way
    if hasattr(os, "nice"):
        os.nice(10)  # the page and the browser come first
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        resident = pipe.recv()
        while True:
            method, arguments = pipe.recv()
            pipe.send(_outcome(getattr(resident, method), arguments))
    except (EOFError, OSError):
        return


def _outcome(method: Any, arguments: tuple[Any, ...]) -> tuple[str | None, Any]:
    try:
        with silence(), at_terminal():
            return None, method(*arguments)
    except Exception as error:  # shown on the page, where labelling goes on
        return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}", None


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
