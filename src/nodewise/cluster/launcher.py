"""A head start for local workers. Free of heavy imports, because it is to run before them."""

import multiprocessing
import signal
import sys

_WORKERS_NEED = [
    "distributed",
    "nodewise.cluster.reading.read",
    "nodewise.cluster.writing",
    "nodewise.api.classify",
]
_started = False


def import_ahead() -> None:
    """Import what the workers need once, in a process that they are forked from, while this one goes on."""
    global _started
    if sys.platform == "linux":  # elsewhere, system libraries do not survive a fork
        from multiprocessing import forkserver, resource_tracker

        multiprocessing.set_forkserver_preload(_WORKERS_NEED)
        resource_tracker.ensure_running()  # first, because it unblocks signals
        # Ctrl-C is for this process, which then stops the others.
        before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            forkserver.ensure_running()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
        _started = True


def start_method() -> str:
    return "forkserver" if _started else "spawn"
