import json

import pandas as pd
import pytest
import scipy.sparse as sp
from click.testing import CliRunner
from graphs import planted

from nodewise.cli.main import main
from nodewise.methods.registry import METHODS
from nodewise.strategies.registry import STRATEGIES

QUICK = "--target kind --strategies top-hub,bottom-hub --method lbp --budgets 6,0.2 --repeats 1"


@pytest.fixture(autouse=True)
def three_networks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, degree in zip("abc", (4, 8, 16), strict=True):
        adjacency, _, truth = planted(nodes=90, degree=degree)
        pd.DataFrame(sp.triu(adjacency).nonzero(), ["source", "target"]).T.to_csv(f"{name}.csv", index=False)
    pd.DataFrame({"id": range(90), "kind": truth}).to_csv("nodes.csv", index=False)


def run(line, code=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def test_one_network_with_a_report(tmp_path):
    result = run(f"simulate a.csv nodes.csv {QUICK} --reach 0.5 -o runs.csv --report runs.html")
    assert "labels to reach 50.0%" in result.stderr
    assert pd.read_csv("runs.csv").groupby("strategy")["labels"].agg(set).tolist() == [{6, 18}] * 3
    assert "bottom-hub" in (tmp_path / "runs.html").read_text(encoding="utf-8")


def test_several_networks_through_saved_tables():
    run(f"simulate a.csv nodes.csv {QUICK} -o a-runs.xlsx")
    run(f"simulate b.csv nodes.csv {QUICK} -o b-runs.csv")
    result = run(f"simulate c.csv nodes.csv {QUICK} --include a-runs.xlsx --include b-runs.csv --json")
    summary = json.loads(result.stdout)
    assert [line["networks"] for line in summary["regression"]] == [3, 3]
    assert [row["top"] + row["bottom"] + row["ties"] for row in summary["top_against_bottom"]] == [6]
    assert "--name" in run(f"simulate b.csv nodes.csv {QUICK} --include b-runs.csv", 2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--strategy top-hubs", "Did you mean 'top-hub'"),
        ("--budgets 500", "too large"),
        ("--budgets many", "many"),
        ("--include b.csv", "b.csv: This is not a table of simulated runs"),
        ("-o nodes.csv", "nodes.csv"),
    ],
)
def test_bad_input_exits_2(options, message):
    assert message in run(f"simulate a.csv nodes.csv --target kind {options}", 2).stderr


def test_methods_lists_every_name_once():
    names = [line.split()[0] for line in run("methods").stdout.splitlines() if line.startswith("  ")]
    assert names == [*METHODS, "links-alone", "features-alone", "baseline", *STRATEGIES]
    assert len(json.loads(run("methods --json").stdout)["strategies"]) == 30
