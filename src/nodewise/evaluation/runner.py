"""Many independent runs: on all cores or on a Dask cluster, with progress, and resumable."""

import contextlib
import logging
import os
import pickle
import signal
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version
from multiprocessing import resource_tracker
from typing import Any

import cloudpickle

from nodewise.compute import memory
from nodewise.compute.rows.threads import serial, single_threaded_blas, thread_count
from nodewise.evaluation.fingerprint import fingerprint
from nodewise.evaluation.journal import Journal, open_journal
from nodewise.progress import silence, track

Work = Callable[[Any, Any], Any]

_SECONDS_BEFORE_HELP = 1.0
_SECONDS_AS_ORPHAN = 300
_BYTES_A_PROCESS = 400e6
_WORKING_BYTES_A_DATA_BYTE = 40


def run_all(
    work: Work,
    shared: Any,
    tasks: Sequence[Any],
    description: str,
    *,
    keys: Sequence[str] | None = None,
    resume: str | os.PathLike[str] | None = None,
    cluster: Any = None,
) -> list[Any]:
    """``[work(shared, task) for task in tasks]``, each result as it would come back from JSON.

    Args:
        shared: the large things. Each process gets them once, and keeps their views between tasks.
        keys: a ``fingerprint`` of all that decides each task's result. By default, of ``work``,
            ``shared`` and the task. Tasks with equal keys run once.
        resume: a journal file to keep. Without one, an interrupted job still resumes when called again.
        cluster: a Dask client.
    """
    if keys is None:
        common = fingerprint(work, shared)
        keys = [fingerprint(common, task) for task in tasks]
    release = version("nodewise")
    keys = [f"{release} {key}" for key in keys]
    with open_journal(resume, fingerprint(keys)) as journal:
        unique = dict(zip(keys, tasks, strict=True))
        waiting = deque((key, task) for key, task in unique.items() if key not in journal.results)
        if done := len(unique) - len(waiting):
            logging.getLogger("nodewise").info(f"Resuming: {done:,} of {len(unique):,} runs are done.")
        if cluster is None:
            steps = _on_this_machine(work, shared, waiting, journal)
        else:
            steps = _on_cluster(work, shared, waiting, journal, cluster)
        with contextlib.closing(steps):  # type: ignore[type-var]
            for _ in track(steps, description, len(waiting)):
                pass
        return [journal.results[key] for key in keys]


def _run(job: tuple[Work, Any], task: Any, alone: bool = False) -> Any:
    with silence(), single_threaded_blas, contextlib.nullcontext() if alone else serial():
        return job[0](job[1], task)


def _on_this_machine(work: Work, shared: Any, waiting: deque[Any], journal: Journal) -> Iterator[None]:
    """Work from the front of the queue at once, while other processes join in from the back.

    A short job so never waits for a process to start, and each end meets few views to compute.
    """
    helpers = _Helpers((work, shared), waiting, journal)
    counted = len(journal.results)
    goal = counted + len(waiting)
    with warnings.catch_warnings(), ThreadPoolExecutor(1) as background:
        # loky takes the views that a process keeps for a leak, and says so when it replaces the process.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        helping = background.submit(helpers.run)
        try:
            while counted < goal:
                if item := _take(waiting.popleft):
                    journal.record(item[0], _run((work, shared), item[1], alone=not helpers.processes))
                else:
                    helpers.over.wait(0.02)
                if helping.done():
                    helping.result()
                for _ in range(len(journal.results) - counted):
                    counted += 1
                    yield
        finally:
            helpers.stop()


def _take(pop: Callable[[], Any]) -> Any:
    with contextlib.suppress(IndexError):
        return pop()


class _Helpers:
    """Processes started by loky, which needs no ``__main__`` guard and sends a notebook's classes whole."""

    def __init__(self, job: tuple[Work, Any], waiting: deque[Any], journal: Journal) -> None:
        self.waiting, self.journal, self.cores = waiting, journal, thread_count()
        self.parcel = b""
        if self.cores > 1 and len(waiting) > 1:
            # A job that holds a lock or a connection cannot travel: this process does it all.
            with contextlib.suppress(TypeError, pickle.PicklingError):
                self.parcel = cloudpickle.dumps(job)
        self.processes: list[Any] = []
        self.over, self._starting = threading.Event(), threading.Lock()

    def run(self) -> None:
        if not self.parcel or self.over.wait(_SECONDS_BEFORE_HELP):
            return
        from joblib.externals.loky import ProcessPoolExecutor

        room = memory.available() // (_BYTES_A_PROCESS + _WORKING_BYTES_A_DATA_BYTE * len(self.parcel))
        if (count := int(min(self.cores, room, len(self.waiting)) - 1)) < 1:
            return
        # loky replaces a process that idles or has grown much, and the initializer equips the new one.
        options = {"timeout": _SECONDS_AS_ORPHAN, "initializer": _receive, "initargs": [self.parcel]}
        with ThreadPoolExecutor(count) as feeders:
            list(feeders.map(self._feed, [ProcessPoolExecutor(1, **options) for _ in range(count)]))

    def _feed(self, process: Any) -> None:
        if hasattr(signal, "pthread_sigmask"):  # the child inherits this: on Ctrl-C, its parent stops it
            resource_tracker.ensure_running()  # starting it later would lift the block
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            with self._starting:
                if self.over.is_set():
                    return
                self.processes.append(process)
                ready = process.submit(_unpack)
            ready.result()
            while item := _take(self.waiting.pop):
                self.journal.record(item[0], process.submit(_run_received, item[1]).result())
        finally:
            self.waiting.clear()  # after an error, nothing more starts

    def stop(self) -> None:
        with self._starting:
            self.over.set()
            self.waiting.clear()
            for process in self.processes:
                process.shutdown(kill_workers=True)


_job: Any = None
"""In a helper process: the parcel, and once unpacked the work and what its tasks share."""


def _receive(parcel: bytes) -> None:
    global _job
    _job = parcel


def _unpack() -> None:
    # Apart from the initializer, whose errors would not reach the caller.
    global _job
    if isinstance(_job, bytes):
        _job = pickle.loads(_job)


def _run_received(task: Any) -> Any:
    _unpack()
    return _run(_job, task)


def _on_cluster(
    work: Work, shared: Any, waiting: deque[Any], journal: Journal, client: Any
) -> Iterator[None]:
    from distributed import as_completed

    with warnings.catch_warnings():
        # Unlike scattered data, a task's result is made again if its worker dies.
        warnings.filterwarnings("ignore", "Sending large graph")
        job = client.submit(pickle.loads, cloudpickle.dumps((work, shared)), pure=False)
    futures = {
        client.submit(_run_sealed, job, cloudpickle.dumps(task), pure=False): key for key, task in waiting
    }
    try:
        for future in as_completed(futures, loop=client.loop):
            journal.record(futures[future], future.result())
            yield
    finally:
        client.cancel([*futures, job])


def _run_sealed(job: tuple[Work, Any], task: bytes) -> Any:
    # Sealed, because Dask would look inside a tuple for tasks of its own.
    return _run(job, pickle.loads(task))
