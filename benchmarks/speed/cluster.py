"""``classify`` from Parquet to Parquet: on one machine, and on four workers with under half its memory each.

python -m benchmarks.speed.cluster [NODES]
"""

import collections
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

import nodewise as nw
from benchmarks.data.graphs import synthetic
from benchmarks.harness import isolated, print_table, timed
from nodewise.cluster.connection import connect, local_cluster
from nodewise.cluster.rows import ClusterRows


def save(nodes, folder):
    data = synthetic(nodes)
    ids, arcs = pd.Series(np.arange(nodes)).astype(str).radd("n").array, sp.triu(data.adjacency).tocoo()
    pd.DataFrame({"source": ids[arcs.row], "target": ids[arcs.col]}).to_parquet(
        folder / "edges.parquet", row_group_size=500_000
    )
    table = pd.DataFrame(data.features).add_prefix("x").assign(id=ids, truth=data.truth.astype(str))
    table[["id", "truth"]].to_parquet(folder / "truth.parquet")
    table["truth"] = table.truth.where(data.splits["few"][0])
    table.to_parquet(folder / "nodes.parquet", row_group_size=100_000)


def read(folder, **options):
    return nw.read(folder / "edges.parquet", folder / "nodes.parquet", target="truth", **options)


def accuracy(folder, name):
    joined = pd.read_parquet(folder / name, columns=["id", "label", "source"]).merge(
        pd.read_parquet(folder / "truth.parquet")
    )
    return 100 * np.mean((joined.label == joined.truth)[joined.source != "given"])


def on_one_machine(folder):
    return timed(lambda: nw.classify(*read(folder)).write(folder / "local.parquet"))[1]


def on_cluster(folder, limit):
    with local_cluster(4, memory_limit=limit) as cluster, connect(cluster) as client:
        workers, steps = set(client.nthreads()), collections.defaultdict(lambda: np.zeros(3))

        def moved():
            return sum(client.run(lambda dask_worker: dask_worker.transfer_outgoing_bytes_total).values())

        def measured(name, work):
            before, start = moved(), time.perf_counter()
            result = work()
            steps[name] += (1, time.perf_counter() - start, moved() - before)
            return result

        multiply = ClusterRows.multiply
        ClusterRows.multiply = lambda *given: measured("classify: graph products", lambda: multiply(*given))
        network, labels = measured("read", lambda: read(folder, cluster=client, scratch=folder))
        prediction = measured("classify", lambda: nw.classify(network, labels))
        measured("write", lambda: prediction.write(folder / "cluster.parquet"))
        peaks = client.run(
            lambda: int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024e-9
        )
        scratch = sum(path.stat().st_size for path in folder.glob(".nodewise-*/*"))
        return dict(steps), sorted(peaks.values()), len(workers - set(peaks)), scratch


def main(nodes):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        isolated(save, nodes, folder)
        seconds, peak = isolated(on_one_machine, folder)
        limit = int(0.49e9 * peak)
        (steps, peaks, restarts, scratch), driver = isolated(on_cluster, folder, limit)
        total = sum(steps[step][1] for step in ("read", "classify", "write"))
        each = ", ".join(f"{size:.2f}" for size in peaks)
        print_table(
            [
                {
                    "run": "one machine",
                    "s": seconds,
                    "peak GB": f"{peak:.2f}",
                    "%": accuracy(folder, "local.parquet"),
                },
                {
                    "run": f"4 workers, limited to {limit / 1e9:.2f} GB each",
                    "s": total,
                    "peak GB": f"workers {each}; client and scheduler {driver:.2f}",
                    "%": accuracy(folder, "cluster.parquet"),
                },
            ]
        )
        print_table(
            [
                {"step": k, "calls": int(v[0]), "s": v[1], "MB between workers": int(v[2] / 1e6)}
                for k, v in steps.items()
            ]
        )
        print(f"Scratch folder: {scratch / 1e9:.2f} GB. Workers restarted: {restarts}.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
