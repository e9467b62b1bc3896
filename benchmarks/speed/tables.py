"""Reducing a shop's dated orders to its customers, from Parquet files.

    python -m benchmarks.speed.tables [CUSTOMERS]

There are twenty orders a customer. In the last case, half of all orders come from one device.
"""

import sys
import tempfile

import numpy as np

from benchmarks.data.shop import TIME, write_shop
from benchmarks.harness import isolated, print_table, timed

CASES = {
    "without time": (None, 0),
    "with time": (TIME, 0),
    "without time, one busy device": (None, 0.5),
}


def reduce(folder, time):
    from nodewise import read

    (network, _), seconds = timed(lambda: read(folder, table="customers", time=time))
    block = np.ones((len(network), 16), np.float32)
    _, product = timed(
        lambda: [r.multiply(network.rows, block) for r in network.relations.values()], repeats=2
    )
    aggregates = sum(m.values.shape[1] for m in network.features.matrices if m.kind == "aggregates")
    return {"aggregates": aggregates, "seconds": seconds, "all relations x 16 columns, seconds": product}


def main(customers):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, (time, busy) in CASES.items():
            isolated(write_shop, folder, 2000, busy)
            isolated(reduce, folder, time)  # compiles the kernels, if this is the first run
            isolated(write_shop, folder, customers, busy)
            result, peak = isolated(reduce, folder, time)
            rows.append({"case": name, **result, "peak GB": peak})
    print_table(rows)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
