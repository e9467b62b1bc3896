import re

import pandas as pd
from click.testing import CliRunner

import nodewise as nw
from nodewise.cli.main import main


def test_the_demo_tells_the_truth_and_keeps_what_it_finds(tmp_path):
    (tmp_path / "predictions.csv").write_text("mine")
    result = CliRunner().invoke(main, ["demo", str(tmp_path)], catch_exceptions=False)
    true, estimated = map(float, re.findall(r"([\d.]+)%", result.stdout))
    assert true > 75
    assert abs(true - estimated) < 8
    assert (tmp_path / "predictions.csv").read_text() == "mine"
    assert (
        len(pd.read_csv(tmp_path / "predictions-2.csv")) == len(pd.read_csv(tmp_path / "nodes.csv")) == 1500
    )
    assert "<html" in (tmp_path / "report.html").read_text()
    data = tmp_path / "edges.csv", tmp_path / "nodes.csv"
    value = pd.Series(nw.read(*data, labels=tmp_path / "value.csv")[1])
    assert (len(value), value.min() > 0, value.skew() > 1) == (400, True, True)
    interests = nw.read(*data, labels=tmp_path / "interests.csv")[1]
    assert (len(interests), len(set().union(*interests.values()))) == (400, 7)


def test_the_demo_refuses_a_folder_with_somebodys_tables(tmp_path):
    (tmp_path / "nodes.csv").write_text("mine")
    result = CliRunner().invoke(main, ["demo", str(tmp_path)])
    assert (result.exit_code, "left as it is" in result.stderr) == (2, True)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"nodes.csv": "mine"}
