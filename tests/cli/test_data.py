"""The options and the output rules that all commands share."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner
from graphs import real_data

from nodewise.cli.main import main

DATA = ["edges.csv", "nodes.csv", "--target", "kind"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "edges.csv").write_text("source,target\na,b\nc,d\nx,y\n")
    (tmp_path / "nodes.csv").write_text("id,kind\nd,\nc,blue\nb,\na,red\n")
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_the_table_goes_to_standard_output_and_the_summary_beside_it():
    result = run("classify", *DATA, "-o", "-")
    assert [line.split(",")[:2] for line in result.stdout.splitlines()[:4]] == [
        ["id", "label"],
        ["d", "blue"],
        ["c", "blue"],
        ["b", "red"],
    ]
    assert "6 nodes, 3 edges, 3 components" in result.stderr


def test_json_is_all_that_standard_output_holds():
    summary = json.loads(run("classify", *DATA, "-o", "out.csv", "--json").stdout, parse_constant=pytest.fail)
    assert (summary["input"]["edges"], summary["given"]) == (3, 2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "nodes.csv"], "one of the input files"),
        (["-o", "out.doc"], "must end in .csv"),
        (["-o", "out.html"], "must end in .csv"),
        (["-o", "nowhere/out.csv"], "folder that does not exist"),
        (["-o", "out.csv", "--report", "report.csv"], "must end in .html"),
        (["-o", "out.csv", "--ignore", "knd"], "(--ignore). Did you mean 'kind'"),
        (["-o", "out.csv", "--id", "id", "--id", "x"], "--id takes one value, but got 'id' and 'x'"),
        (["-o", "out.csv", "--as", "kind=number"], "so --as cannot take it"),
        (["-o", "out.csv", "--labels", "nowhere"], "nowhere"),
    ],
)
def test_a_refusal_exits_2_and_writes_nothing(folder, arguments, message):
    before = {path: path.read_bytes() for path in folder.iterdir()}
    result = run("classify", *DATA, *arguments)
    assert (result.exit_code, message in result.stderr) == (2, True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_dblp_from_raw_titles_beats_titles_alone():
    files = real_data("files/dblp")
    truth = pd.read_csv(files / "dblp_label.txt", sep=" ", names=["id", "label"], dtype=str)
    truth.sample(1000, random_state=0).to_csv("some.csv", index=False)
    run(
        "classify",
        files / "dblp_adjlist.txt",
        files / "dblp_docs.txt",
        "--labels",
        "some.csv",
        "-o",
        "out.csv",
    )
    found = pd.read_csv("out.csv", dtype=str).query("source != 'given'").merge(truth, on="id")
    assert len(found) == 59_744
    assert (found["label_x"] == found["label_y"]).mean() > 0.70
