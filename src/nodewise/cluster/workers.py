"""Running a function on each worker, as Dask tasks."""

import os
import pickle
import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import cloudpickle
from distributed import KilledWorker, as_completed
from distributed.comm import get_address_host

from nodewise.compute.rows.threads import limited_to, single_threaded_blas, thread_count
from nodewise.errors import InputError, at_terminal, is_at_terminal

_LARGE_JOB = 100_000


class Job:
    """A function as it is now. Dask neither searches its contents nor prints them, credentials included."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.pickled, self._names_flags = cloudpickle.dumps(function), is_at_terminal()

    def run(self, sharing: int, *arguments: Any) -> Any:
        """``sharing`` counts the workers that share this machine's cores."""
        threads = thread_count() // (1 if os.environ.get("NODEWISE_THREADS", "").isdigit() else sharing)
        with at_terminal(self._names_flags), limited_to(max(threads, 1)), single_threaded_blas:
            return pickle.loads(self.pickled)(*arguments)


class Workers:
    """Each worker is the home of one partition, so the number of tasks does not depend on the size."""

    def __init__(self, client: Any) -> None:
        self.client, self._addresses = client, sorted(client.nthreads())

    def __len__(self) -> int:
        return len(self._addresses)

    def submit(self, home: int, name: str, job: Any, *arguments: Any) -> Any:
        """The future of a job's result. ``name`` is what Dask's dashboard calls the task."""
        address = self._addresses[home]
        sharing = Counter(map(get_address_host, self._addresses))[get_address_host(address)]
        return self._submit(name, Job.run, job, sharing, *arguments, home=address)

    def each(self, name: str, function: Callable[..., Any], *lists: Sequence[Any]) -> list[Any]:
        """The futures of ``function(home, *items)``, for every worker or as many as there are items."""
        job = self.sent(function)
        rows = zip(*lists, strict=True) if lists else [()] * len(self)
        return [self.submit(home, name, job, home, *items) for home, items in enumerate(rows)]

    def sent(self, function: Callable[..., Any]) -> Any:
        """The function as a job or, if it is large, as the future of one."""
        job = Job(function)
        if len(job.pickled) < _LARGE_JOB:
            return job
        # A task, and not scattered data: Dask can make a task's result again after a crash.
        return self._submit("send", _itself, job)

    def results(self, futures: list[Any]) -> list[Any]:
        self.wait_for(futures)  # Ctrl-C within gather's own wait leaves tracebacks behind
        return list(self.client.gather(futures))

    def wait_for(self, futures: list[Any]) -> None:
        """An error is that of the first future that has one, so that the message is the same each time."""
        list(as_completed(futures, loop=self.client.loop))
        for future in futures:
            if future.status == "error":
                if isinstance(future.exception(), KilledWorker):
                    raise InputError(
                        "Workers died repeatedly on one task. Give them more memory, or add some."
                    )
                future.result()

    def replace_lost(self) -> None:
        """Let workers that have joined take the places of those that have gone."""
        alive = self.client.nthreads()
        new = sorted(set(alive) - set(self._addresses))
        self._addresses = [new.pop() if new and old not in alive else old for old in self._addresses]

    def _submit(self, name: str, *call: Any, home: str | None = None) -> Any:
        place = {} if home is None else {"workers": [home], "allow_other_workers": True}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")  # a few bytes a node, at most
            return self.client.submit(*call, key=f"{name}-{os.urandom(12).hex()}", pure=False, **place)


def _itself(job: Job) -> Job:
    return job
