import json

import numpy as np
import pandas as pd
import pytest

import nodewise as nw
from benchmarks.harness import DATA

TASKS = sorted((DATA / "tasks").glob("*/task.json"))


def keys(tables, **options):
    network, _ = nw.read(tables, **options)
    return {key["column"]: key["parent"] for key in network.reading.facts["keys"]}


def notes(tables, **options):
    return " ".join(nw.read(tables, **options)[0].reading.facts["notes"])


@pytest.mark.skipif(not TASKS, reason="needs the tasks; see docs/benchmarks.md")
@pytest.mark.parametrize("path", TASKS, ids=lambda path: path.parent.name)
def test_every_real_key_is_found_and_no_false_one(path):
    task = json.loads(path.read_text())
    assert keys(path.parent / "data", table=task["table"], time=task.get("time")) == task["keys"]


@pytest.mark.parametrize(
    "name", ["customer_id", "CustomerID", "customerid", "cust_id", "customer", "billing customer no"]
)
def test_a_key_is_found_in_any_style(shop, name):
    shop["orders"] = shop["orders"].rename(columns={"customer_id": name})
    assert keys(shop, table="customers") == {f"orders.{name}": "customers", "orders.product_id": "products"}


def test_small_integers_alone_make_no_key(shop):
    shop["customers"]["orders"] = np.arange(80) % 30 + 1
    shop["customers"]["total_products"] = np.arange(80) % 30 + 1
    shop["orders"] = shop["orders"].rename(columns={"product_id": "sku_id"})
    assert keys(shop, table="customers") == {"orders.customer_id": "customers"}
    assert "products joins nothing" in notes(shop, table="customers")
    given = keys(shop, table="customers", key=["orders.sku_id=products", "orders.customer_id=none"])
    assert given == {"orders.sku_id": "products"}


def test_text_ids_need_no_name(shop):
    shop["customers"]["id"] = "C" + shop["customers"]["id"].astype(str)
    shop["orders"]["buyer"] = "C" + shop["orders"].pop("customer_id").astype(str)
    assert keys(shop, table="customers")["orders.buyer"] == "customers"


def test_orphans_and_keys_that_do_not_fit_are_named(shop):
    shop["orders"].loc[:49, "customer_id"] = 999
    shop["orders"]["product_id"] = "P" + shop["orders"]["product_id"].astype(str)
    said = notes(shop, table="customers")
    assert "orders.customer_id: 50 rows of" in said
    assert "orders.product_id is not taken as a key" in said


def test_a_key_to_its_own_table_is_an_edge_list():
    staff = pd.DataFrame({"id": [1, 2, 3, 4], "manager_id": [None, 1, 1, 3], "level": list("abbc")})
    network, _ = nw.read(staff, target="level")
    expected, _ = nw.read([(2, 1), (3, 1), (4, 3)], staff[["id"]])
    assert (network.adjacency != expected.adjacency).nnz == 0


def test_the_target_never_comes_back_as_a_feature(shop, columns):
    shop["profiles"] = shop["customers"][["id", "churned"]].rename(columns={"id": "customer_id"})
    names = columns(nw.read(shop, target="customers.churned")[0]).columns
    assert "number of profiles" in names
    assert not names.str.contains("churned").any()
    network, labels = nw.read(shop, target="orders.product_id", as_classes=True)
    assert len(labels) == len(shop["orders"])
    assert not columns(network).columns.str.contains("product").any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "has the tables customers, products, orders. Name the one"),
        ({"table": "custmers"}, "Did you mean 'customers'"),
        ({"target": "customers.churn"}, "Did you mean 'churned'"),
        ({"table": "customers", "key": "orders.customer_id"}, "takes TABLE.COLUMN=TABLE"),
        ({"table": "customers", "key": "orders.placed=products"}, "No value of orders.placed"),
        ({"table": "customers", "time": "customers.region"}, "neither dates nor numbers"),
        ({"table": "customers", "time": ["customers.joined", "orders.amount"]}, "plain numbers"),
        ({"table": "customers", "ignore": "orders.amout"}, "Did you mean 'amount'"),
    ],
)
def test_a_wrong_option_is_explained(shop, options, message):
    with pytest.raises(nw.InputError, match=message):
        nw.read(shop, **options)


@pytest.mark.parametrize("column", ["customer_id", "id"])
def test_a_table_of_labels_is_about_the_table_that_it_points_at(shop, column):
    expected = nw.read(shop, target="customers.churned")[1]
    known = shop["customers"][["id", "churned"]].dropna().rename(columns={"id": column})
    tables = {"customers": shop["customers"].drop(columns="churned"), "labels": known}
    network, labels = nw.read(tables, target="labels.churned", only="customers.region=north")
    assert (len(network), labels) == (80, expected)


def test_namesakes_are_not_linked():
    people = pd.DataFrame({"id": range(900), "name": [f"Ann Lee{i % 300}" for i in range(900)]})
    people["employer"] = people["name"].str.replace("Ann", "Firm")
    assert nw.read(None, people)[0].reading.facts["shared_values"] == ["nodes.employer"]


def test_both_ends_of_a_log_go_by_their_noun():
    log = pd.DataFrame({"from_account": list("aab"), "to_account": list("bcd")})
    assert sorted(nw.read(log, table="account")[0].ids) == list("abcd")
