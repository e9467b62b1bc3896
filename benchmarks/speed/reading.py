"""From a CSV edge list with text ids to a Network, beside pandas.read_csv (on Arrow) and factorize.

    python -m benchmarks.speed.reading [ROWS]

Each contender runs in a new process and reads a two-row file first, so that imports are not timed.
pandas stops at the codes; nodewise also merges repeated edges, builds the adjacency matrix and
counts the components.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.harness import isolated, print_table, timed


def write_edges(path, rows):
    """Random edges among a tenth as many nodes, with ids such as user_3fa85f64."""
    rng = np.random.default_rng(0)
    ids = pa.array([f"user_{number:08x}" for number in rng.choice(2**32, rows // 10, replace=False)])
    ends = {name: ids.take(rng.integers(len(ids), size=rows)) for name in ("source", "target")}
    with path.open("wb") as file:
        file.write(b"source,target\n")
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        pyarrow.csv.write_csv(pa.table(ends), file, options)


def after_warming(work, path):
    tiny = path.with_name("tiny.csv")
    tiny.write_text("source,target\na,b\nb,c\n")
    work(tiny)
    return timed(lambda: work(path))


def with_pandas(path):
    def work(path):
        edges = pd.read_csv(path, engine="pyarrow")
        return len(pd.factorize(pd.concat([edges["source"], edges["target"]]))[1])

    return after_warming(work, path)


def with_nodewise(path):
    from nodewise import read

    return after_warming(lambda path: len(read(path)[0]), path)


def main(rows):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.csv")
        isolated(write_edges, path, min(rows, 1_000_000))
        isolated(with_nodewise, path)  # compiles the kernels, if this is the first run
        isolated(write_edges, path, rows)
        results = {"pandas": isolated(with_pandas, path), "nodewise": isolated(with_nodewise, path)}
    (expected, baseline), _ = results["pandas"]
    assert all(nodes == expected for (nodes, _), _ in results.values())
    print_table(
        [
            {
                "reader": name,
                "rows": f"{rows:,}",
                "seconds": seconds,
                "peak GB": peak,
                "speed-up": baseline / seconds,
            }
            for name, ((_, seconds), peak) in results.items()
        ]
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
