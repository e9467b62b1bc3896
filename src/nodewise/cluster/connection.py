"""Reaching a Dask cluster, or starting a local one."""

import logging
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from nodewise.cluster.launcher import start_method
from nodewise.compute.rows.threads import thread_count
from nodewise.errors import InputError

_SECONDS_TO_CONNECT = 10
_SECONDS_FOR_A_WORKER = 60
_SECONDS_A_BATCH = 0.0005
_MUST_MATCH = ("nodewise", "distributed", "numpy", "pandas")
_LOCAL_SETTINGS = {
    # Dask's own value makes every temporary array cost fresh pages.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.scheduler.work-stealing": False,
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
}


@contextmanager
def connect(cluster: Any, local_workers: int | None = None) -> Iterator[Any]:
    """A client for a scheduler's address; a client, which is left open; or ``"local"``, a worker a core."""
    try:
        import distributed
    except ImportError:
        raise InputError(
            "Running on a cluster needs Dask. Install nodewise with its `cluster` extra."
        ) from None
    with ExitStack() as stack:
        if is_ours := cluster == "local":
            cluster = stack.enter_context(local_cluster(local_workers or max(2, thread_count())))
        if isinstance(cluster, distributed.Client):
            client = cluster
        else:
            try:
                client = stack.enter_context(
                    distributed.Client(
                        cluster,
                        timeout=_SECONDS_TO_CONNECT,
                        set_as_default=False,
                        direct_to_workers=isinstance(cluster, distributed.LocalCluster),
                    )
                )
            except (OSError, ValueError) as error:
                raise InputError(
                    f"No Dask scheduler answers at {cluster} ({error}). Check the address, such as "
                    "tcp://host:8786, or pass `local` to start a cluster on this machine."
                ) from None
        try:
            client.wait_for_workers(1, timeout=_SECONDS_FOR_A_WORKER)
        except TimeoutError:
            raise InputError("The Dask scheduler has no workers. Start some with `dask worker`.") from None
        _check_versions(client)
        if is_ours:
            _send_at_once(client)
        yield client


@contextmanager
def local_cluster(workers: int, memory_limit: int | str = "auto") -> Iterator[Any]:
    """Worker processes on this machine. Everything listens on loopback only, the dashboard too."""
    import dask
    import distributed

    with (
        dask.config.set(_LOCAL_SETTINGS | {"distributed.worker.multiprocessing-method": start_method()}),
        tempfile.TemporaryDirectory(prefix="nodewise-") as spill,
        distributed.LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            memory_limit=memory_limit,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            local_directory=spill,
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


def _send_at_once(client: Any) -> None:
    """Dask holds messages back for up to 10 ms to batch them. Here each step waits for the one before."""

    def on_scheduler(dask_scheduler: Any) -> None:
        for stream in (*dask_scheduler.client_comms.values(), *dask_scheduler.stream_comms.values()):
            stream.interval = _SECONDS_A_BATCH

    client.scheduler_comm.interval = _SECONDS_A_BATCH
    client.run_on_scheduler(on_scheduler)
    client.run(lambda dask_worker: setattr(dask_worker.batched_stream, "interval", _SECONDS_A_BATCH))


def _check_versions(client: Any) -> None:
    # Nested, so that it is sent whole and runs on a worker that lacks nodewise.
    def versions(names: tuple[str, ...]) -> dict[str, str]:
        import importlib.metadata
        import sys

        found = {"Python": "{}.{}".format(*sys.version_info)}
        for name in names:
            installed = next(iter(importlib.metadata.distributions(name=name)), None)
            found[name] = installed.version if installed else "none"
        return found

    ours = versions(_MUST_MATCH)
    try:
        by_worker = client.run(versions, _MUST_MATCH)
    except Exception as error:  # under another Python, the check itself fails to load
        raise InputError(
            f"The workers cannot run this machine's code ({error}). Give them Python {ours['Python']} "
            "and the same packages."
        ) from None
    for worker, theirs in by_worker.items():
        if differences := [f"{k} {theirs[k]} there, {ours[k]} here" for k in ours if theirs[k] != ours[k]]:
            raise InputError(
                f"The worker at {worker} has other versions: {'; '.join(differences)}. "
                "Install the same ones on every machine."
            )
