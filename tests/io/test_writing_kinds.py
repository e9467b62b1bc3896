"""Results with tags and with numbers, in every format."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from graphs import planted

import nodewise as nw


@pytest.fixture(scope="module")
def predictions():
    adjacency, features, truth = planted(90, alike=0.95)
    network = nw.Network(adjacency, features, ids=[f"n{node}" for node in range(90)])
    known = list(zip(network.ids[:60], truth, features[:, 4], strict=False))
    return {
        "numbers": nw.regress(network, {node: 10.0 * code + x for node, code, x in known}),
        "tags": nw.classify(network, {node: [f"t{code}", *["big"] * int(x > 0)] for node, code, x in known}),
        "many tags": nw.classify(network, {node: [f"t{code}", f"only {node}"] for node, code, _ in known}),
    }


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("kind", ["numbers", "tags", "many tags"])
def test_an_untouched_result_is_replaced(tmp_path, predictions, kind, extension):
    predictions[kind].write(path := tmp_path / f"out.{extension}")
    before = path.stat().st_ino
    predictions[kind].write(path)
    assert path.stat().st_ino != before


@pytest.mark.parametrize(
    ("kind", "row", "column", "value"),
    [
        *((kind, 70, "source", "given") for kind in ("numbers", "tags", "many tags")),
        ("numbers", 3, "value", 0.123),
        ("numbers", 70, "value", 999.0),
        *(
            (kind, row, "label", tag)
            for kind in ("tags", "many tags")
            for row in (1, 70)
            for tag in ("t2", "new")
        ),
    ],
)
def test_a_confirmation_or_correction_is_never_overwritten(tmp_path, predictions, kind, row, column, value):
    predictions[kind].write(path := tmp_path / "out.csv")
    table = pd.read_csv(path)
    table.loc[row, column] = value
    table.to_csv(path, index=False)
    with pytest.raises(nw.InputError, match="filled in or confirmed"):
        predictions[kind].write(path)


@pytest.mark.parametrize(("extension", "read"), [("gexf", nx.read_gexf), ("graphml", nx.read_graphml)])
def test_graph_files_hold_tags_and_intervals(tmp_path, predictions, extension, read):
    numbers, tags = predictions["numbers"], predictions["tags"]
    numbers.write(path := tmp_path / f"out.{extension}")
    node = read(path).nodes["n70"]
    found = [node[f"label_{part}"] for part in ("predicted", "low", "high")]
    assert found == pytest.approx([numbers.values[70], numbers.low[70], numbers.high[70]])
    tags.write(path)
    node = read(path).nodes["n70"]
    assert (node["label_predicted"].split(";"), node["label_source"]) == (tags.labels[70], "predicted")
    assert [node[f"label_p_{tag}"] for tag in tags.classes] == pytest.approx(tags.probabilities[70])


def test_a_networkx_graph_gets_the_numbers(predictions):
    numbers = predictions["numbers"]
    graph = numbers.to_networkx(nx.empty_graph(numbers.network.ids))
    assert np.array_equal([value for _, value in graph.nodes(data="label_predicted")], numbers.values)


def test_only_the_given_tags_of_a_result_count_as_labels(tmp_path, predictions):
    tags = predictions["tags"]
    tags.write(path := tmp_path / "out.csv")
    _, labels = nw.read(nx.path_graph(tags.network.ids), labels=path)
    assert labels == tags.given.by_id()
