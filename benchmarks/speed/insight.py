"""What a report, a diagnosis and an explanation cost beside ``classify``: whole commands, on CSV files.

python -m benchmarks.speed.insight [reports] [small_reports] [many_classes]
"""

import resource
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import scipy.sparse as sp

from benchmarks.data.graphs import synthetic
from benchmarks.harness import print_table, run_parts, timed
from benchmarks.speed import shapes


def write_network(folder, adjacency, table, truth, share):
    sources, targets = sp.triu(adjacency + adjacency.T, 1).nonzero()
    pd.DataFrame({"source": sources, "target": targets}).to_csv(folder / "edges.csv", index=False)
    known = np.random.default_rng(2).random(len(truth)) < share
    kinds = np.where(known, np.char.add("kind", truth.astype(str)), "")
    table.assign(kind=kinds).to_csv(folder / "nodes.csv", index_label="id")
    return int(np.argmin(known))


def write_customers(folder, size):
    """Four numbers, a category and twelve words a node, each a weak sign of its class. 1% are labelled."""
    graph, rng = synthetic(size, degree=10, columns=4), np.random.default_rng(1)

    def leaning(values, shape, share):
        own = rng.integers(values // 8, size=shape) * 8 + graph.truth.reshape(-1, *[1] * (len(shape) - 1))
        return np.where(rng.random(shape) < share, own, rng.zipf(1.3, shape) % values).astype(str)

    table = pd.DataFrame(graph.features.round(3)).add_prefix("x")
    table["region"] = np.char.add("r", leaning(40, (size,), 0.2))
    table["note"] = [" ".join(row) for row in np.char.add("word", leaning(8000, (size, 12), 0.15))]
    write_network(folder, graph.adjacency, table, graph.truth, 0.01)


def run_command(folder, command):
    """Run a command on the files of ``write_network``. Returns its processor time."""
    name, *options = command.split()
    (Path(folder) / "out.csv").unlink(missing_ok=True)  # or only the later runs would have to check it
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "nodewise", name, "edges.csv", "nodes.csv", "--target", "kind", *options]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def peak_of(folder, command):
    """A command's peak GB. Call it from a new process: the figure is that of the largest child so far."""
    run_command(folder, command)
    return (
        resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
        * (1024 if sys.platform == "linux" else 1)
        / 1e9
    )


def side_by_side(folder, commands):
    times = {command: timed(partial(run_command, folder, command), repeats=2) for command in commands}
    print_table(
        [
            {"command": command, "seconds": wall, "x classify": wall / times[commands[0]][1], "CPU s": cpu}
            for command, (cpu, wall) in times.items()
        ]
    )


def reports(size=200_000):
    with tempfile.TemporaryDirectory() as folder:
        write_customers(Path(folder), size)
        side_by_side(folder, ["classify -o out.csv", "classify -o out.csv --report out.html", "diagnose"])


def small_reports():
    reports(20_000)


def many_classes():
    adjacency, _, truth, share = shapes.many_classes(100_000)
    with tempfile.TemporaryDirectory() as folder:
        node = write_network(Path(folder), adjacency, pd.DataFrame(index=range(len(truth))), truth, share)
        side_by_side(folder, ["classify -o out.csv", f"explain --node {node}"])


if __name__ == "__main__":
    run_parts([reports, small_reports, many_classes])
