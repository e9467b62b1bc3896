"""Reducing a shop's dated orders to its customers, from Parquet files.

    python -m benchmarks.speed.tables [CUSTOMERS]

There are twenty orders a customer. In the last case, half of all orders come from one device.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.harness import isolated, print_table, timed

CASES = {
    "without time": (None, 0),
    "with time": (["customers.judged", "orders.placed"], 0),
    "without time, one busy device": (None, 0.5),
}


def write_shop(folder, customers, busy):
    rng, orders, year = np.random.default_rng(0), 20 * customers, 365 * 86_400

    def dates(count, start):
        return (1_700_000_000 + rng.integers(start, year, count)).astype("datetime64[s]")

    buyer = rng.integers(customers, size=orders)
    tables = {
        "customers": {
            "id": np.arange(customers),
            "judged": dates(customers, year // 2),
            "age": rng.integers(18, 90, customers),
        },
        "products": {"id": np.arange(5000), "price": rng.lognormal(3, 1, 5000)},
        "orders": {
            "id": np.arange(orders),
            "customer_id": buyer,
            "product_id": rng.integers(5000, size=orders),
            "device_id": np.where(rng.random(orders) < busy, 0, buyer // 2),
            "placed": dates(orders, 0),
            "amount": rng.lognormal(3, 1, orders),
            "channel": pa.array(["web", "app", "shop", "phone"]).take(rng.integers(4, size=orders)),
        },
    }
    for name, columns in tables.items():
        pq.write_table(pa.table(columns), Path(folder, f"{name}.parquet"))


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
