from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import nodewise as nw
from nodewise.io.assemble.load import load
from nodewise.io.databases.example import shop as make_shop
from nodewise.validation.splitters import Forward

START = pd.Timestamp("2024-01-01")


def bank(seed):
    """Dated and undated tables, with ties in time, parents that come late, edges and shared values."""
    rng = np.random.default_rng(seed)

    def dates(count, last=40):
        return START + pd.to_timedelta(rng.integers(last, size=count), "D")

    def some(high, count):
        return rng.integers(high, size=count)

    return {
        "claims": pd.DataFrame(
            {"id": range(60), "filed": dates(60), "person_id": some(12, 60), "device_id": some(25, 60)}
        ),
        "persons": pd.DataFrame({"id": range(12), "height": rng.random(12)}),
        "visits": pd.DataFrame(
            {
                "id": range(200),
                "person_id": some(12, 200),
                "shop_id": some(8, 200),
                "day": dates(200),
                "spent": rng.random(200),
            }
        ),
        "items": pd.DataFrame(
            {"visit_id": some(200, 400), "price": rng.random(400), "kind": rng.choice(list("abc"), 400)}
        ),
        "shops": pd.DataFrame({"id": range(8), "opened": dates(8, 25), "area": rng.random(8)}),
        "mentions": pd.DataFrame(
            {
                "source": some(60, 300),
                "target": some(60, 300),
                "on": dates(300),
                "weight": rng.random(300),
                "type": rng.choice(["x", "y"], 300),
            }
        ),
    }


@pytest.mark.parametrize("seed", range(6))
def test_nothing_after_a_rows_time_changes_it(seed, columns, dense):
    tables, rng = bank(seed), np.random.default_rng(seed)
    # visits and mentions are not named, and items has no date at all.
    whole, _ = nw.read(tables, table="claims", time=["claims.filed", "shops.opened"])
    cut = START + pd.Timedelta(days=int(rng.integers(10, 30)))
    late_visits = tables["visits"].query("day >= @cut")["id"]
    late = {
        "claims": tables["claims"]["filed"] > cut,
        "visits": tables["visits"]["day"] >= cut,
        "items": tables["items"]["visit_id"].isin(late_visits),
        "shops": tables["shops"]["opened"] > cut,
        "mentions": tables["mentions"]["on"] >= cut,
    }
    deleted = tables | {name: tables[name][~rows] for name, rows in late.items()}
    changed = {name: table.copy() for name, table in tables.items()}
    for name, rows in late.items():
        for column in changed[name].columns.difference(["id", "filed", "day", "opened", "on", "visit_id"]):
            changed[name].loc[rows, column] = rng.choice(tables[name][column], rows.sum())
    early = np.flatnonzero(~late["claims"])
    expected = columns(whole).loc[early]
    assert expected.shape[1] > 100
    assert len(whole.relations) > 4
    for other in (deleted, changed):
        again, _ = load(
            other, None, [], [], replace(whole.reading.options, id=None), recipe=whole.reading.recipe
        )
        pair = expected.align(columns(again).loc[early], axis=1)
        for frame in pair:  # a term that is missing is one that no row has
            frame[frame.columns.difference(expected.columns.intersection(columns(again).columns))] = frame[
                frame.columns.difference(expected.columns.intersection(columns(again).columns))
            ].fillna(0)
        pd.testing.assert_frame_equal(*pair, check_exact=True, check_dtype=False)
        places = again.positions(early)
        for name in whole.relations.keys() & again.relations.keys():
            own = dense(whole, whole.relations[name])
            assert not own[whole.times[None] >= whole.times[:, None]].any()
            theirs = dense(again, again.relations[name])[np.ix_(places, places)]
            np.testing.assert_allclose(theirs, own[np.ix_(early, early)], 1e-5, err_msg=name)


def test_aggregates_as_of_a_date_agree_with_a_loop(columns):
    tables = bank(0)
    network, _ = nw.read(tables, table="claims", time=["claims.filed", "visits.day"], ignore="shops")
    found = columns(network)
    assert network.adjacency.nnz == 0
    assert str(network.features.columns["filed"]) == "ignored (the time)"
    for claim in tables["claims"].itertuples():
        seen = tables["visits"].query("person_id == @claim.person_id and day < @claim.filed")
        weights = 0.5 ** ((seen["day"].rank(method="dense", ascending=False) - 1) / 5)
        expected = {
            "number of persons > visits": len(seen),
            "number of persons > visits in the last 7 days": ((claim.filed - seen["day"]).dt.days <= 7).sum(),
            "days since the last of persons > visits": (claim.filed - seen["day"]).dt.days.min() - 1,
            "mean of persons > visits.spent": seen["spent"].mean(),
            "recent mean of persons > visits.spent (half-life 5)": np.average(seen["spent"], weights=weights)
            if len(seen)
            else np.nan,
            "mean of persons > visits > items.price": tables["items"]
            .query("visit_id in @seen.id")["price"]
            .mean(),
        }
        assert found.loc[claim.id, list(expected)].to_dict() == pytest.approx(expected, abs=1e-4, nan_ok=True)
        assert network.times[claim.id] == claim.filed.timestamp()


def test_a_row_with_only_a_date_is_not_seen_during_its_day(columns):
    tables = {
        "users": pd.DataFrame({"id": [1], "at": ["2024-03-02 09:00"]}),
        "orders": pd.DataFrame(
            {"user_id": [1, 1, 1], "day": ["2024-03-01", "2024-03-02", None], "sum": [1, 2, 4]}
        ),
    }
    assert (
        columns(nw.read(tables, table="users", time=["users.at", "orders.day"])[0])[
            "sum of orders.sum"
        ].item()
        == 1
    )


def test_a_table_of_id_date_and_label_makes_a_forecast(tmp_path, columns):
    tables = make_shop(50)
    inside, labels = nw.read(tables, table="customers", target="quarters.churned", time="orders.placed")
    tables.pop("quarters").rename(columns={"customer_id": "id"}).to_csv(tmp_path / "past.csv", index=False)
    outside, same = nw.read(tables, table="customers", labels=tmp_path / "past.csv", time="orders.placed")
    assert (len(inside), len(labels), labels) == (250, 200, same)
    found = columns(inside)
    pd.testing.assert_frame_equal(*(f.filter(like="orders") for f in (found, columns(outside))))
    assert not found.columns.str.contains("churned").any()
    orders = tables["orders"].query("customer_id == 7")
    assert (
        found.loc["7 @ 2024-06-29", "number of customers > orders"] == (orders["placed"] < "2024-06-29").sum()
    )
    assert found["number of customers > orders"].iloc[200:].sum() == len(tables["orders"])


@pytest.mark.parametrize("name", ["last_seen", "cancelled"])
def test_a_date_that_was_filled_in_later_gives_nothing_away(name, columns):
    tables = make_shop(50)
    options = {"table": "customers", "target": "quarters.churned", "time": "orders.placed"}
    before = columns(nw.read(tables, **options)[0])
    last = tables["orders"].groupby("customer_id")["placed"].max().to_numpy()
    tables["customers"][name] = last if name == "last_seen" else np.where(last < "2024-05-01", last, None)
    pd.testing.assert_frame_equal(columns(nw.read(tables, **options)[0]), before)


def test_accounts_in_a_log_are_judged_as_they_first_appear(columns):
    log = pd.DataFrame({"account": list("abab"), "step": [1, 2, 3, 4], "amount": [1.5, 2.5, 4.5, 8.5]})
    network, _ = nw.read(log, table="account", time="step")
    assert columns(network)["sum of rows.amount"].tolist() == [1.5, 2.5]


@pytest.mark.parametrize(
    ("days", "message"),
    [
        ([1704067200, 1709251200], "looks like a time"),
        ([45292, 45352], "looks like a time"),
        (["01/02/2024", "03/04/2024"], "day or the month"),
    ],
)
def test_dates_that_cannot_be_compared_are_no_way_round(days, message):
    tables = {
        "users": pd.DataFrame({"id": [1, 2], "at": ["2024-02-02", "2024-02-03"]}),
        "orders": pd.DataFrame({"user_id": [1, 1], "created_at": days}),
    }
    with pytest.raises(nw.InputError, match=message):
        nw.read(tables, table="users", time="users.at")


def test_folds_run_forward_and_keep_equal_times_together():
    times = np.random.default_rng(0).integers(40, size=500).astype(float)
    folds = Forward(times).folds(10, 0)
    assert folds.size > 5
    assert folds.tested.sum(axis=1).max() == 1
    for hidden, tested in zip(folds.hidden.T, folds.tested.T, strict=True):
        assert times[~hidden].max() < times[tested].min()


def test_older_labels_without_time_promise_no_precision():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"id": range(900), "joined": pd.date_range("2020-01-01", periods=900)})
    rows["size"] = rng.standard_normal(900)
    truth = np.where(rows["size"] + 0.4 * rng.standard_normal(900) > 0, "big", "small")
    labels = dict(enumerate(truth[:600]))
    blind = nw.classify(nw.read(rows, id="id")[0], labels, precision=0.8)
    assert "may have seen the future" in str(blind)
    assert blind.summary()["acceptance"]["accepted"] == 0
    timed = nw.classify(nw.read(rows, id="id", time="joined")[0], labels, precision=0.8)
    assert "each predicted from earlier ones only" in str(timed)
    assert "future" not in str(timed)
    assert timed.summary()["acceptance"]["accepted"] > 200
