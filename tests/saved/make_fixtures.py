"""Writes the current format's fixtures: `python tests/saved/make_fixtures.py`. Never remake released ones.

Each case is a folder with a model, the grown data that it is given, and its answers.
"""

import tempfile
import zipfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from test_fixtures import FOLDER, sources_in

import nodewise as nw


def customers(rng, count):
    kind = rng.integers(3, size=count)
    nodes = pd.DataFrame(
        {
            "id": [f"c{node}" for node in range(count)],
            "age": (35 + 6 * kind + 6 * rng.standard_normal(count)).round(),
            "spend": np.exp(0.5 * kind + 1.5 * rng.standard_normal(count)).round(2),
            "plan": np.array(["free", "plus", "pro"])[np.where(rng.random(count) < 0.5, kind, 0)],
            "joined": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(300, size=count), "D"),
            "note": [" ".join(f"w{word}" for word in rng.integers(9, size=4) + 2 * one) for one in kind],
        }
    )
    nodes.loc[::11, "age"] = np.nan
    sources = np.repeat(np.arange(count), 2)
    targets = [rng.choice(np.flatnonzero((kind == kind[at]) | (rng.random(count) < 0.2))) for at in sources]
    ids = nodes["id"].to_numpy()
    return nodes, pd.DataFrame({"source": ids[sources], "target": ids[targets]})[sources != targets], kind


def before(count, nodes, edges):
    kept = edges[["source", "target"]].isin(nodes["id"][:count].tolist()).all(axis=1)
    return {"nodes": nodes[:count], "edges": edges[kept]}


def classes(rng, read):
    """With every threshold, and the steps for a few newcomers that only a large network gets."""
    nodes, edges, kind = customers(rng, 70)
    nodes["level"] = pd.Series(np.array(["low", "mid", "high"])[kind[:45]])
    with patch("nodewise.saved.surroundings.FEWEST_NODES", 0):
        fit = nw.classify(
            *read(before(62, nodes, edges), target="level"), positive="high", coverage=0.8, precision=0.7
        )
        return fit.model, {"nodes": nodes, "edges": edges}


def tags(rng, read):
    """On typed, directed and weighted edges, in the half precision of a large network."""
    nodes, edges, kind = customers(rng, 34)
    edges = edges.assign(weight=rng.integers(1, 4, len(edges)), type=rng.choice(["call", "mail"], len(edges)))
    nodes = nodes[["id", "age"]].assign(tags=pd.Series(np.array(["a", "a;b", "b;c"])[kind[:20]]))
    with patch("nodewise.methods.auto.plan._FEWEST_NODES_HALVED", 0):
        fit = nw.classify(*read(before(30, nodes, edges), target="tags", multi_label=True, directed=True))
        return fit.model, {"nodes": nodes, "edges": edges}


def numbers(rng, read):
    """Of a table that calls for trees, and in which some values stand only in labelled rows."""
    nodes = customers(rng, 260)[0][["id", "age", "plan"]]
    nodes["visits"] = rng.normal(50, 10, 260).round()
    worth = 10 * ((nodes["visits"] % 20 > 9) ^ (nodes["plan"] == "free")) + rng.standard_normal(260)
    nodes["worth"] = worth[:118].round(1)
    nodes.loc[np.flatnonzero(np.arange(118) % 20 < 9), "age"] = 99
    with patch("nodewise.methods.auto.plan._TREES_TIMES_NODES", 240 * 50):  # 50 trees
        fit = nw.regress(*read({"nodes": nodes[:240]}, target="worth"), coverage=0.8)
        return fit.model, {"nodes": nodes}


def time(rng, read):
    """A forecast from three tables."""
    nodes, _, kind = customers(rng, 16)
    who, days = rng.integers(16, size=100), pd.date_range("2024-03-01", periods=4, freq="60D")
    placed = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(240, size=100), "D")
    amounts = (20 * kind[who] + 30 * rng.random(100)).round(2)
    orders = pd.DataFrame({"customer_id": nodes["id"].to_numpy()[who], "placed": placed, "amount": amounts})
    periods = pd.DataFrame({"customer_id": np.tile(nodes["id"], 4), "date": days.repeat(16)})
    periods["left"] = pd.Series(np.where(np.tile(kind, 3) + rng.random(48) < 1.3, "yes", "no"))
    later = {"customers": nodes[["id", "plan"]], "orders": orders, "periods": periods}
    earlier = later | {"orders": orders[placed < days[2]], "periods": periods[:48]}
    fit = nw.classify(*read(earlier, target="periods.left", time=["periods.date", "orders.placed"]))
    return fit.model, later


def written(tables, folder):
    folder.mkdir(parents=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return sources_in(folder)


def store(case):
    folder = FOLDER / case.__name__
    with tempfile.TemporaryDirectory() as scratch:

        def read(tables, **options):
            return nw.read(*written(tables, Path(scratch, "data")), **options)

        model, later = case(np.random.default_rng(0), read)
        sources = written(later, folder / "data")
        model.save(saved := Path(scratch, "model.nw"))
        with zipfile.ZipFile(saved) as plain, zipfile.ZipFile(folder / "model.nw", "w") as small:
            for member in plain.infolist():  # the same members, in half the room
                small.writestr(member, plain.read(member), zipfile.ZIP_DEFLATED, 9)
    answers = model.predict(*model.read(*sources)).to_frame()
    answers.to_csv(folder / "answers.csv", index=False, float_format="%.5g")


if __name__ == "__main__":
    for case in (classes, tags, numbers, time):
        store(case)
