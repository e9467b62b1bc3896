"""classify, suggest, explain and audit at the command line."""

import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from click.testing import CliRunner
from graphs import planted

from nodewise.cli.main import main

ADJACENCY, FEATURES, TRUTH = planted(signal=2)
CLASSES = np.array(["cat", "dog", "-1"])[TRUTH]
DATA = ["edges.csv", "nodes.csv", "--target", "kind"]


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(dict(zip(("source", "target"), sp.triu(ADJACENCY).nonzero(), strict=True))).to_csv(
        "edges.csv", index=False
    )
    table = pd.DataFrame(FEATURES).add_prefix("m").assign(kind=np.where(np.arange(240) < 60, CLASSES, ""))
    table.loc[0, "kind"] = "dog"  # wrong
    table.rename_axis("id")[::-1].to_csv("nodes.csv")


def run(*arguments, status=0):
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_classify_writes_a_row_a_node_in_the_tables_order():
    result = run("classify", *DATA, "-o", "out.csv")
    frame = pd.read_csv("out.csv", dtype={"label": str})
    assert list(frame) == ["id", "label", "source", "confidence", "p_-1", "p_cat", "p_dog"]
    assert list(frame.id) == list(range(240))[::-1]
    assert np.mean(frame.label == CLASSES[::-1]) > 0.9
    assert "Estimated accuracy" in result.stderr
    assert run("classify", *DATA, "-o", "-").stdout.splitlines()[0] == ",".join(frame)
    assert json.loads(run("classify", *DATA, "-o", "out.csv", "--json").stdout)["predicted"] == 180


def test_a_filled_in_sheet_goes_straight_back():
    bare = ["edges.csv", "nodes.csv", "--ignore", "kind"]
    run("suggest", *bare, "-n", "12", "--check", "0.25", "-o", "sheet.csv")
    sheet = pd.read_csv("sheet.csv")
    sheet.assign(label=CLASSES[sheet.id]).to_csv("sheet.csv", index=False, sep=";")
    summary = json.loads(run("classify", *bare, "--labels", "sheet.csv", "-o", "out.csv", "--json").stdout)
    assert summary["basis"] == "a random check sample of 3 nodes (not on the 9 suggested nodes)"
    assert "filled in" in run("suggest", *bare, "-o", "sheet.csv", status=2).stderr
    run("suggest", *bare, "--labels", "sheet.csv", "-n", "5", "-o", "next.csv")
    assert not set(pd.read_csv("next.csv").id) & set(sheet.id)


def test_audit_and_explain():
    run("audit", *DATA, "-o", "doubtful.csv")
    assert list(pd.read_csv("doubtful.csv").loc[0, ["id", "label", "likelier"]]) == [0, "dog", "cat"]
    assert (
        "0 is labelled dog. Without that label, the model says cat"
        in run("explain", *DATA, "--node", "0").output
    )


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["classify", "edges.csv", "-o", "out.csv"], "suggest"),
        (["classify", *DATA, "--method", "ctka", "-o", "out.csv"], "Did you mean 'ctk-a'"),
        (["classify", *DATA, "--positive", "cow", "-o", "out.csv"], "No label has the class 'cow'"),
        (["suggest", *DATA, "-n", "999", "-o", "out.csv"], "180 unlabelled nodes"),
        (["explain", *DATA, "--node", "zed"], "'zed'"),
    ],
)
def test_bad_input_exits_2_and_writes_nothing(arguments, cause, tmp_path):
    assert cause in run(*arguments, status=2).stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edges.csv", "nodes.csv"]


def test_help_does_not_import_the_numeric_stack():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "nodewise", "--help"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert "classify" in imports.stdout
    assert not any(name in imports.stderr for name in ("numpy", "pandas", "numba"))


def test_the_first_run_says_that_it_compiles_and_the_second_does_not(tmp_path):
    code = "import logging, nodewise; logging.basicConfig(level='INFO'); nodewise.Network([[0, 1], [1, 0]])"
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    runs = [
        subprocess.run(
            [sys.executable, "-c", code], env=environment, capture_output=True, text=True, check=True
        )
        for _ in range(2)
    ]
    assert ["Compiling" in run.stderr for run in runs] == [True, False]
