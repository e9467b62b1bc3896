"""Numbers and tags, from files to files."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from graphs import planted
from sklearn.metrics import r2_score

import nodewise as nw
from nodewise.cli.main import main

ADJACENCY, FEATURES, COMMUNITY = planted(300)
IDS = np.array([f"n{node}" for node in range(300)])
SPEND = np.round(np.exp(6 + 0.5 * COMMUNITY + 0.3 * FEATURES[:, 3]), 2)
TAGS = pd.DataFrame({"art": COMMUNITY == 0, "bikes": COMMUNITY != 0, "chess": FEATURES[:, 3] > 0}, IDS)[:100]


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source, target = ADJACENCY.nonzero()
    pd.DataFrame({"source": IDS[source], "target": IDS[target]}).to_csv("edges.csv", index=False)


def save_nodes(**columns):
    pd.DataFrame({"id": IDS, "score": FEATURES[:, 3]}, IDS).assign(**columns).to_csv("nodes.csv", index=False)


def run(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def test_money_as_a_spreadsheet_saves_it():
    save_nodes(spend=pd.Series([f"${value:,.2f}" for value in SPEND[:100]], IDS[:100]))
    assert "Estimated R²" in run("regress edges.csv nodes.csv --target spend -o out.csv")
    table = pd.read_csv("out.csv")
    assert list(table["value"][:100]) == list(SPEND[:100])
    assert r2_score(SPEND[100:], table["value"][100:]) > 0.6
    assert "nodewise regress" in run("classify edges.csv nodes.csv --target spend -o other.csv", status=2)

    prediction = nw.regress(*nw.read("edges.csv", "nodes.csv", target="spend"))
    assert pickle.loads(pickle.dumps(prediction)).values == pytest.approx(table["value"].to_numpy(), rel=1e-6)


def test_regress_on_words_points_to_classify():
    save_nodes(likes=TAGS["art"].map({True: "yes", False: "no"}))
    assert "nodewise classify" in run("regress edges.csv nodes.csv --target likes -o out.csv", status=2)


def test_every_form_of_tags_gives_the_same_table():
    pairs = TAGS.stack().loc[lambda has: has].index.to_frame(name=["id", "term"])
    pairs.to_csv("terms.csv", index=False)
    save_nodes()
    run("classify edges.csv nodes.csv --labels terms.csv -o rows.csv --candidates candidates.csv")
    save_nodes(likes=pairs.groupby(level=0)["term"].agg(";".join))
    run("classify edges.csv nodes.csv --target likes -o cells.csv")
    save_nodes(**TAGS.map(lambda has: "yes" if has else "no"))
    run("classify edges.csv nodes.csv --target chess --target art --target bikes -o columns.csv")
    assert Path("rows.csv").read_text() == Path("cells.csv").read_text() == Path("columns.csv").read_text()
    assert pd.read_csv("candidates.csv")["tag"].value_counts().to_dict() == dict.fromkeys(TAGS, 20)


def test_a_few_repeated_ids_are_asked_about():
    rows = [f"{node},{'art' if likes else 'bikes'}" for node, likes in TAGS["art"].items()]
    Path("terms.csv").write_text("\n".join(["id,term", *rows, "n0,bikes"]))
    assert "--multi-label" in run("classify edges.csv --labels terms.csv -o out.csv", status=2)
    run("classify edges.csv --labels terms.csv --multi-label -o out.csv")
    assert pd.read_csv("out.csv", index_col="id").loc["n0", "label"] == "art;bikes"


def test_candidates_need_tags_and_a_file_of_their_own():
    save_nodes(likes=TAGS["art"])
    start = "classify edges.csv nodes.csv --target likes -o out.csv --candidates"
    assert "is for tags" in run(f"{start} other.csv", status=2)
    assert "the same output" in run(f"{start} ./out.csv", status=2)
    assert "drop --cluster" in run(f"{start} other.csv --cluster local", status=2)
    assert not Path("out.csv").exists()
