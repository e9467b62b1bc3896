import numpy as np
import pandas as pd
import pytest

import nodewise as nw
from nodewise.io.assemble.load import load
from nodewise.io.databases.example import shop as make_shop
from nodewise.io.options import Options


def test_aggregates_agree_with_pandas(shop, columns):
    shop["orders"].loc[::7, "amount"] = np.nan
    shop["orders"] = shop["orders"].query("customer_id != 3")
    found = columns(nw.read(shop, table="customers")[0])
    rows = shop["orders"].merge(shop["products"], left_on="product_id", right_on="id")
    rows = rows.assign(
        toys=rows["category"] == "toys", fame=rows.groupby("product_id")["price"].transform("size")
    )
    by = rows.groupby("customer_id")
    expected = {
        "number of orders": by.size().reindex(found.index, fill_value=0),
        "sum of orders.amount": by["amount"].sum().reindex(found.index, fill_value=0),
        "mean of orders.amount": by["amount"].mean(),
        "spread of orders.amount": by["amount"].std(ddof=0),
        "least of orders.amount": by["amount"].min(),
        "greatest of orders > products.price": by["price"].max(),
        "share of orders > products.category=toys": by["toys"].mean(),
        "number of distinct orders > products": by["product_id"].nunique().reindex(found.index, fill_value=0),
        "mean number of orders > products > orders": by["fame"].mean(),
        "orders > products=7": rows.query("product_id == 7")
        .groupby("customer_id")
        .size()
        .reindex(found.index, fill_value=0),
    }
    for name, values in expected.items():
        np.testing.assert_allclose(found[name], values.reindex(found.index), 1e-5, 1e-4, err_msg=name)


def test_ignore_and_roles_reach_other_tables(shop, columns):
    network, _ = nw.read(
        shop, table="customers", ignore=["products", "amount"], roles={"orders.days_to_deliver": "category"}
    )
    names = columns(network).columns
    assert not names.str.contains("amount|price|mean of orders.days").any()
    assert "share of orders.days_to_deliver=3" in names


def test_dates_in_gathered_rows_are_reported(shop):
    assert nw.read(shop, table="customers")[0].reading.facts["dated_tables"] == ["orders.placed"]
    assert nw.read(shop, table="customers", ignore="orders.placed")[0].reading.facts["dated_tables"] == [
        "orders.placed"
    ]


def test_related_rows(shop):
    network, _ = nw.read(shop, table="customers")
    orders, products = network.reading.related_rows(4, most=2)
    assert products.path == "orders > products"
    own = shop["orders"].query("customer_id == 5")
    assert (orders.path, orders.count) == ("orders", len(own))
    assert orders.rows["placed"].tolist() == own["placed"].tolist()[:2]


def test_a_recipe_reads_a_grown_source_the_same_way(shop):
    first, _ = nw.read(shop, table="customers")
    recipe = first.reading.recipe
    grown = make_shop(300, seed=1)
    grown["products"]["category"] = "new"
    again, _ = load(grown, None, [], [], Options(table="customers"), recipe=recipe)

    def layout(network):
        return [(m.block, m.names if m.kind == "aggregates" else ()) for m in network.features.matrices]

    assert layout(again) == layout(first)
    assert list(again.relations) == list(first.relations)
    del grown["orders"]["amount"]
    with pytest.raises(nw.InputError, match=r"lacks orders\.amount"):
        load(grown, None, [], [], Options(table="customers"), recipe=recipe)


def test_many_wide_tables_stay_within_the_limits():
    rng = np.random.default_rng(0)
    tables = {"users": pd.DataFrame({"id": range(30)})}
    for name in "abcdefghijklmnopqrst":
        values = pd.DataFrame(rng.random((90, 12))).add_prefix("x")
        tables[f"log {name}"] = values.assign(
            user_id=rng.integers(30, size=90), **{f"{name}{name}_id": np.arange(90) % 25}
        )
    network, _ = nw.read(tables, table="users")
    blocks = network.features.matrices
    assert len(blocks) == 24
    assert sum(m.values.shape[1] for m in blocks if m.kind == "aggregates") == 400
    assert len(network.relations) <= 12
    assert "the limit on paths leaves out" in " ".join(str(network.reading).split())
