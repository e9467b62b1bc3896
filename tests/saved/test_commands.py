"""From files to a model and back."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import nodewise as nw
from nodewise.cli.main import main
from nodewise.io.databases import example as shop


@pytest.fixture(autouse=True)
def _files(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, count in (("old", 500), ("new", 600)):
        ends = dict(zip(("source", "target"), world.adjacency[:count][:, :count].nonzero(), strict=True))
        pd.DataFrame({end: world.ids[nodes] for end, nodes in ends.items()}).to_csv(
            f"{name}-edges.csv", index=False
        )
    table = world.table.set_axis(pd.Index(world.ids, name="id"))
    table.assign(colour=pd.Series(world.labels()), secret=1.5 * np.arange(600))[:500].to_csv("old.csv")
    table.to_csv("new.csv", sep=";", decimal=",")
    pd.Series(world.labels(nodes=range(500, 600)), name="colour").rename_axis("id").to_csv("truth.csv")


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout if "--json" in line else result.output


def test_tomorrows_files_need_neither_the_target_nor_the_options():
    run("classify old-edges.csv old.csv --target colour --ignore secret -o fit.csv --save-model m.nw")
    run("predict m.nw old-edges.csv old.csv -o again.csv")
    pd.testing.assert_frame_equal(pd.read_csv("again.csv"), pd.read_csv("fit.csv"), atol=1e-4)
    facts = json.loads(
        run("predict m.nw new-edges.csv new.csv --new-only --test truth.csv -o out.csv --json")
    )
    found, truth = pd.read_csv("out.csv"), pd.read_csv("truth.csv")
    assert found["id"].equals(truth["id"])
    assert facts["test"]["accuracy"] == np.mean(found["label"] == truth["colour"]) > 0.9
    assert (facts["transfer"]["new"], facts["transfer"]["more_labels"]) == (100, 0)
    assert "lacks the columns age" in run("predict m.nw new-edges.csv -o out.csv", status=2)
    assert "is no nodewise model" in run("predict old.csv new-edges.csv -o out.csv", status=2)
    assert "input files" in run(
        "classify old-edges.csv old.csv --target colour -o o.csv --save-model old.csv", 2
    )


def test_test_labels_never_reach_the_model():
    table = pd.read_csv("old.csv")
    table.loc[150:199, ["id", "colour"]].to_csv("test.csv", index=False)
    said = run("classify old-edges.csv old.csv --target colour --ignore secret --test test.csv -o tested.csv")
    assert "On 50 test labels" in said
    table.assign(colour=table["colour"][:150]).to_csv("old.csv", index=False)
    run("classify old-edges.csv old.csv --target colour --ignore secret -o blind.csv")
    assert Path("tested.csv").read_text() == Path("blind.csv").read_text()


def test_embed_writes_a_vector_a_node():
    run("embed new-edges.csv new.csv --width 8 -o vectors.parquet")
    written = pd.read_parquet("vectors.parquet").set_index("id")
    np.testing.assert_array_equal(written, nw.embed(nw.read("new-edges.csv", "new.csv")[0], width=8))


def test_a_database_that_grew_is_reduced_as_before():
    Path("shop.sqlite").write_bytes(shop.shop_file())
    shutil.copy("shop.sqlite", "early.sqlite")
    with closing(sqlite3.connect("early.sqlite")) as database, database:
        last = pd.read_sql("SELECT * FROM quarters", database).iloc[:, 1].sort_values().unique()[-2]
        when = pd.read_sql("SELECT * FROM quarters", database).columns[1]
        database.execute(f"DELETE FROM quarters WHERE {when} > ?", [last])
        database.execute("DELETE FROM orders WHERE placed > ?", [last])
    options = {"target": "quarters.churned", "time": "orders.placed"}
    fit = nw.classify(*nw.read("early.sqlite", **options))
    fit.model.save("m.nw")
    model, earlier = nw.load("m.nw"), fit.to_frame().set_index("id")
    pd.testing.assert_frame_equal(
        model.predict(*model.read("early.sqlite")).to_frame().set_index("id"), earlier, atol=1e-4
    )
    own_way, any_way = (
        model.predict(*read) for read in (model.read("shop.sqlite"), nw.read("shop.sqlite", **options))
    )
    np.testing.assert_array_equal(own_way.probabilities, any_way.probabilities)
    assert own_way.transfer.new
    assert own_way.transfer.more_labels
    assert not own_way.transfer.withdrawn, "time has passed, and no more"
    with closing(sqlite3.connect("shop.sqlite")) as database, database:
        database.execute("UPDATE orders SET amount = 100 * amount")
    assert model.predict(*model.read("shop.sqlite")).transfer.withdrawn


def test_a_small_batch_keeps_the_shared_values_of_the_fit():
    devices = np.random.default_rng(0).integers(150, size=900)
    log = pd.DataFrame(
        {"id": range(900), "device_id": [f"D{device}" for device in devices], "hour": devices % 7 * 0.0}
    )
    log["bad"] = pd.Series(np.where(devices % 3, "no", "yes")[:600])
    model = nw.classify(*nw.read(log[:890], target="bad")).model
    found = model.predict(nw.read(log[890:].drop(columns="bad"), format="table")[0])
    assert found.labels.tolist() == np.where(devices[890:] % 3, "no", "yes").tolist()


def test_a_model_reads_text_by_its_meaning_without_being_told(text_model):
    texts = [
        "a goal in the football match",
        "the team won the cup final",
        "shares fell on the stock market",
        "the bank raised its interest rate",
    ]
    rows = pd.DataFrame({"id": range(40), "text": [f"{texts[at % 4]} on day {at}" for at in range(40)]})
    network, _ = nw.read(rows, format="table", text_model=text_model)
    nw.classify(network, {at: "sport" if at % 4 < 2 else "finance" for at in range(20)}).model.save("m.nw")
    later = pd.DataFrame({"id": [50, 51], "text": ["tennis champion retires", "investors fear inflation"]})
    assert nw.load("m.nw").predict(nw.read(later, format="table")[0]).labels.tolist() == ["sport", "finance"]
