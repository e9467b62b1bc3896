"""A synthetic shop of any size: customers, products and dated orders, as Parquet files."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

TIME = ["customers.judged", "orders.placed"]


def write_shop(folder, customers, busy):
    """Twenty orders a customer, a share ``busy`` of them from one device. Returns who churned."""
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
    return _churned(tables["customers"], tables["orders"], rng)


def _churned(customers, orders, rng):
    """The fifth who, give or take some noise, had spent least when they were judged."""
    buyer, count = orders["customer_id"], len(customers["id"])
    earlier = orders["placed"] < customers["judged"][buyer]
    loyalty = np.log1p(np.bincount(buyer, orders["amount"] * earlier, count)) + rng.normal(0, 0.3, count)
    return loyalty < np.quantile(loyalty, 0.2)
