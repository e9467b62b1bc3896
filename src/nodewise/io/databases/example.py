"""A made-up shop's database: customers, products and orders, and who stopped buying."""

import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd

_SCHEMA = """
CREATE TABLE customers (id INTEGER PRIMARY KEY, joined TEXT, region TEXT, churned TEXT);
CREATE TABLE products (id INTEGER PRIMARY KEY, category TEXT, price REAL);
CREATE TABLE orders (
    id INTEGER PRIMARY KEY, customer_id INTEGER REFERENCES customers, product_id INTEGER REFERENCES products,
    placed TEXT, amount REAL, days_to_deliver INTEGER
);
CREATE TABLE quarters (customer_id INTEGER REFERENCES customers, date TEXT, churned TEXT);
"""
_CATEGORIES = ("books", "garden", "kitchen", "toys")
_QUARTERS = (180, 270, 360, 450)
_LAST_DAY = 540


def shop(customers: int = 600, seed: int = 0) -> dict[str, pd.DataFrame]:
    """The tables. Customers whose deliveries are slow, or who buy toys, leave sooner.

    ``customers.churned`` is known for two in five. ``quarters`` says for some past dates whether a
    customer then went 90 days without an order.
    """
    rng = np.random.default_rng(seed)
    joined, slow, taste = (
        rng.integers(0, 170, customers),
        rng.random(customers),
        rng.integers(0, 4, customers),
    )
    left = joined + rng.exponential(2500 * np.exp(-3 * slow - (taste == 3)))
    spans = np.minimum(left, _LAST_DAY) - joined
    buyer = np.repeat(np.arange(customers), 1 + rng.poisson(spans / rng.uniform(20, 60, customers)))
    day = (joined[buyer] + rng.random(len(buyer)) * spans[buyer]).astype(int)
    buyer, day = buyer[np.argsort(day, kind="stable")], np.sort(day)
    category = np.where(rng.random(len(buyer)) < 0.7, taste[buyer], rng.integers(0, 4, len(buyer)))
    product, prices = 10 * category + rng.integers(0, 10, len(buyer)), rng.lognormal(3, 0.6, 40).round(2)

    def dates(days: np.ndarray) -> np.ndarray:
        return np.asarray(np.datetime64("2024-01-01") + days, str)

    everyone = np.arange(customers)
    known = np.where(left < _LAST_DAY, "yes", "no").astype(object)
    known[rng.random(customers) > 0.4] = None
    silent = [~np.isin(everyone, buyer[(day >= start) & (day < start + 90)]) for start in _QUARTERS]
    columns = {
        "customers": {
            "id": everyone + 1,
            "joined": dates(joined),
            "region": rng.choice(["north", "south", "east", "west"], customers),
            "churned": known,
        },
        "products": {"id": np.arange(1, 41), "category": np.repeat(_CATEGORIES, 10), "price": prices},
        "orders": {
            "id": np.arange(len(buyer)) + 1,
            "customer_id": buyer + 1,
            "product_id": product + 1,
            "placed": dates(day),
            "amount": (prices[product] * rng.integers(1, 4, len(buyer))).round(2),
            "days_to_deliver": 1 + rng.poisson(1 + 6 * slow[buyer]),
        },
    }
    tables = {name: pd.DataFrame(table) for name, table in columns.items()}
    quarters = {
        "customer_id": np.tile(everyone + 1, len(_QUARTERS)),
        "date": dates(np.repeat(_QUARTERS, customers)),
        "churned": np.where(np.concatenate(silent), "yes", "no"),
    }
    return tables | {"quarters": pd.DataFrame(quarters)}


def shop_file() -> bytes:
    """The tables as an SQLite file."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(_SCHEMA)
        for name, table in shop().items():
            table.to_sql(name, database, if_exists="append", index=False)
        return database.serialize()
