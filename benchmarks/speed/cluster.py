"""``classify`` from Parquet to Parquet, on Dask workers that share this machine.

python -m benchmarks.speed.cluster [local] [scaling]
"""

import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

import nodewise as nw
from benchmarks.data.graphs import synthetic
from benchmarks.harness import isolated, print_table, run_parts, timed
from nodewise.cluster.connection import connect

SIZES, WORKERS = (200_000, 1_000_000), (2, 4)


def save(nodes, folder):
    data = synthetic(nodes)
    ids, arcs = pd.Series(np.arange(nodes)).astype(str).radd("n").array, sp.triu(data.adjacency).tocoo()
    pd.DataFrame({"source": ids[arcs.row], "target": ids[arcs.col]}).to_parquet(
        folder / "edges.parquet", row_group_size=500_000
    )
    table = pd.DataFrame(data.features).add_prefix("x").assign(id=ids, truth=data.truth.astype(str))
    table[["id", "truth"]].to_parquet(folder / "truth.parquet")
    table["truth"] = table.truth.where(data.splits["few"][0])
    table.to_parquet(folder / "nodes.parquet", row_group_size=50_000)


@contextmanager
def saved(nodes):
    with tempfile.TemporaryDirectory() as name:
        isolated(save, nodes, Path(name))
        yield Path(name)


def accuracy(folder, name):
    joined = pd.read_parquet(folder / name, columns=["id", "label", "source"]).merge(
        pd.read_parquet(folder / "truth.parquet")
    )
    return 100 * np.mean((joined.label == joined.truth)[joined.source != "given"])


def local(nodes=SIZES[-1]):
    """The whole command, with the start and end of its workers."""
    command = [
        sys.executable,
        "-m",
        "nodewise",
        "classify",
        "edges.parquet",
        "nodes.parquet",
        "--target=truth",
    ]
    runs = {
        "one machine": ["-o", "one.parquet"],
        "--cluster local": ["--cluster=local", "-o", "many.parquet"],
    }
    rows = []
    with saved(nodes) as folder:
        for name, more in runs.items():

            def run(more=more):
                subprocess.run([*command, *more], cwd=folder, check=True, capture_output=True)

            rows.append({"run": name, "s": timed(run, repeats=3)[1], "accuracy": accuracy(folder, more[-1])})
    print_table([row | {"times one machine": row["s"] / rows[0]["s"]} for row in rows])


@contextmanager
def watched_scratch(folder):
    """Yields a list of the scratch folder's sizes, which grows as they are measured."""
    sizes, done = [0], threading.Event()

    def watch():
        while not done.wait(0.2):
            with suppress(FileNotFoundError):
                sizes.append(sum(path.stat().st_size for path in folder.glob(".nodewise-*/**/*")))

    threading.Thread(target=watch, daemon=True).start()
    yield sizes
    done.set()


def measure(folder, workers):
    def peak():
        return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024e-9

    with connect("local", workers) as client, watched_scratch(folder) as scratch:

        def run():
            files = folder / "edges.parquet", folder / "nodes.parquet"
            nw.classify(*nw.read(*files, target="truth", cluster=client, scratch=folder)).write(
                folder / "out"
            )

        seconds = timed(run)[1]
        moved = client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total)
        return {
            "tasks": client.cluster.scheduler.n_tasks,
            "GB between workers": sum(moved.values()) / 1e9,
            "s": seconds,
            "peak GB, a worker": max(client.run(peak).values()),
            "peak GB, scratch": max(scratch) / 1e9,
            "accuracy": accuracy(folder, "out"),
        }


def scaling(sizes=SIZES):
    rows = []
    for nodes in sizes:
        with saved(nodes) as folder:
            for workers in WORKERS:
                found, client = isolated(measure, folder, workers)
                rows.append({"nodes": f"{nodes:,}", "workers": workers} | found | {"peak GB, client": client})
    print_table(rows)


if __name__ == "__main__":
    run_parts([local, scaling])
