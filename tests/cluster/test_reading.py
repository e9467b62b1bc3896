"""A cluster reads Parquet as one machine does."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

import nodewise as nw
from nodewise.cluster.reading import batches, columns
from nodewise.cluster.reading.notes import added_up

RNG, COUNT = np.random.default_rng(0), 120
NUMBERS = np.arange(COUNT) + 10
NAMES = np.array([f"n{number}" for number in NUMBERS], object)
ENDS = RNG.integers(COUNT, size=(2, 600))
CLASSES = np.where(NUMBERS % 2, NUMBERS % 3, np.nan)


def edges(ids=NAMES, **more):
    return pd.DataFrame({"source": ids[ENDS[0]], "target": ids[ENDS[1]], **more})


def nodes(ids=NAMES, **more):
    return pd.DataFrame({"rank": NUMBERS[::-1] + 500, "key": ids, "x": np.sin(NUMBERS), "y": CLASSES, **more})


def gaps(frame, column, rows):
    return frame.assign(**{column: frame[column].mask(frame.index.isin(rows))})


KINDS = np.repeat(["road", "rail", None], [400, 190, 10])
WEIGHTS = RNG.choice([-2, 0, 0.5, 1, 3, np.nan], 600)
CASES = {
    "Gephi's direction": (edges(Type="Directed"), nodes(), {}),
    "mixed direction": (edges(Type=np.repeat(["Directed", "Undirected"], 300)), nodes(), {}),
    "empty ends and ids, integer ids": (
        gaps(edges(NUMBERS), "target", [3, 400, 599]),
        gaps(nodes(NUMBERS).astype({"key": "Int64"}), "key", [0, 100]),
        {},
    ),
    "types in folders, signs, a filter": (
        edges(kind=np.where(ENDS[0] < 60, "road", "rail"), weight=WEIGHTS, year=2020 + np.arange(600) // 100),
        nodes(town=RNG.choice(["Ayr", "Ely"], COUNT)),
        {"edges_where": ["year=2020", "year=2025", "year=2021"], "only": "rank>505", "group": "town"},
    ),
    "directed types with gaps": (edges(relation=KINDS), nodes(), {"directed": True}),
    "ignored types, mirrored": (
        pd.concat(
            [
                edges(relation=KINDS),
                edges(relation=KINDS).rename(columns={"source": "target", "target": "source"}),
            ]
        ),
        nodes(y=np.where(NUMBERS % 2, "Yes", "?")),
        {"ignore": "relation", "unlabelled": "?"},
    ),
    "repeated rows of tags, missing and unlinked nodes": (
        edges(),
        pd.concat(
            [nodes(y="a")[10:], nodes(y=RNG.choice(["b", "c"], COUNT))[20:], nodes(NAMES + "z", y=None)[:5]]
        ),
        {},
    ),
    "several targets, text that is numbers": (
        edges(),
        nodes(z=NUMBERS % 4 == 0, y=NUMBERS % 5 == 0, price=[f"{n},5" for n in NUMBERS], zip=NUMBERS % 7),
        {"target": ["y", "z"], "roles": {"zip": "category"}},
    ),
    "a number, and a row of totals": (
        edges(),
        pd.concat([nodes(y=np.cos(NUMBERS)), pd.DataFrame({"key": ["Total"], "rank": 1, "y": 9.0})]),
        {},
    ),
    "two kinds of end": (
        pd.DataFrame({"customer": NAMES[ENDS[0] % 40], "product": [f"p{end}" for end in ENDS[1]]}),
        nodes()[:40],
        {},
    ),
    "labels from elsewhere": (
        edges(NUMBERS),
        nodes(NUMBERS).rename(columns={"y": "churn"}),
        {"target": None, "labels": pd.Series({11: "a", 12: "b", 13: "a", 9999: "b"}, name="churn")},
    ),
    "structs and decimals": (
        edges(NUMBERS),
        nodes(
            [Decimal(int(n)) for n in NUMBERS], home=[{"rooms": n % 4, "town": "AB"[n % 2]} for n in NUMBERS]
        ),
        {},
    ),
    "one edge": (pd.DataFrame({"from": ["a"], "to": ["A"]}), None, {"target": None, "labels": {"a": 1}}),
}


def saved(folder, edge_frame, node_frame):
    if "year" in edge_frame:
        edge_frame.to_parquet(folder / "edges", partition_cols=["kind", "year"], index=False)
    else:
        edge_frame.to_parquet(folder / "edges.parquet", index=False, row_group_size=100)
    if node_frame is not None:
        node_frame.to_parquet(folder / "nodes.parquet", index=False, row_group_size=30)
    return next(folder.glob("edges*")), next(folder.glob("nodes*"), None)


@pytest.mark.parametrize("case", CASES)
def test_the_same_network_and_labels(client, tmp_path, monkeypatch, case):
    monkeypatch.setattr(batches, "ROWS_A_BATCH", 200)
    files, options = saved(tmp_path, *CASES[case][:2]), {"target": "y"} | CASES[case][2]
    local, local_labels = nw.read(*files, **options)
    network, labels = nw.read(*files, **options, cluster=client, scratch=tmp_path)
    assert labels == local_labels
    assert labels.name == local_labels.name

    def told(reading):
        facts = reading.facts | {
            "notes": {
                re.sub(r" \(.*", "", note) for note in reading.facts["notes"] if "a cluster" not in note
            }
        }
        return {name: facts[name] for name in facts if name not in ("format", "tables", "keys", "blocks")}

    assert told(network.reading) == told(local.reading)
    places = network.positions(local.ids)
    assert list(network.ids_at(places)) == list(local.ids)
    assert network.only is local.only or list(network.only[places]) == list(local.only)
    assert network.group == local.group
    pd.testing.assert_frame_equal(
        network.describe(places),
        local.describe(np.arange(len(local))),
        check_dtype=False,
        check_index_type=False,
    )
    assert list(network.relations) == list(local.relations)
    block = RNG.normal(size=(len(local), 2)).astype(np.float32)
    for name, relation in network.relations.items():
        found = network.rows.take(relation.multiply(network.rows, block), places)
        np.testing.assert_allclose(found, local.relations[name].matrix @ block[places], atol=1e-4)


@pytest.mark.parametrize(
    ("edge_frame", "node_frame", "options"),
    [
        (edges(weight=np.where(np.arange(600) == 450, np.inf, 1)), nodes(), {}),
        (edges(), pd.concat([nodes(), nodes(x=5.0)[70:71]]), {}),
        (edges(), gaps(nodes(), "key", [71]), {}),
        (edges(), nodes(), {"target": "z"}),
        (edges(), nodes(), {"target": "key"}),
        (edges(), None, {}),
        (edges(year=2020), nodes(), {"edges_where": "year=2021"}),
    ],
)
def test_the_same_refusals(client, tmp_path, edge_frame, node_frame, options):
    files, options = (
        saved(tmp_path, edge_frame.rename(columns={"year": "Year"}), node_frame),
        {"target": "y"} | options,
    )
    with pytest.raises(nw.InputError) as local:
        nw.read(*files, **options)
    with pytest.raises(nw.InputError, match=re.escape(str(local.value))):
        nw.read(*files, **options, cluster=client, scratch=tmp_path)


@pytest.mark.parametrize(
    ("edge_frame", "node_frame", "options", "message"),
    [
        (pd.DataFrame({"customer_id": [1, 2], "product_id": [2, 1]}), None, {}, "different kinds of thing"),
        (nodes(), None, {"target": "y"}, "table without links"),
        (edges(), nodes(NAMES + "z"), {}, "do not match"),
        (edges(), nodes(NAMES + "z"), {"id": "key"}, "do not match"),
        (edges(), nodes(), {"time": "nodes.x"}, "one machine"),
    ],
)
def test_what_does_not_run_there_says_so(client, tmp_path, edge_frame, node_frame, options, message):
    with pytest.raises(nw.InputError, match=message):
        nw.read(*saved(tmp_path, edge_frame, node_frame), **options, cluster=client, scratch=tmp_path)


def test_what_only_one_machine_uses_is_named(client, tmp_path):
    network, _ = nw.read(
        *saved(tmp_path, edges(fare=RNG.random(600)), nodes(device_id=[f"d{n // 3}" for n in NUMBERS])),
        cluster=client,
        scratch=tmp_path,
    )
    assert "and not fare" in " ".join(str(network.reading).split())
    assert "share a value of device_id" in " ".join(str(network.reading).split())


def test_a_column_that_only_the_sample_takes_for_numbers(client, tmp_path, monkeypatch):
    monkeypatch.setattr(columns, "_SAMPLE", 1)
    codes = np.where(NUMBERS % 10 == 0, "007", "12")
    network, _ = nw.read(*saved(tmp_path, edges(), nodes(code=codes)), cluster=client, scratch=tmp_path)
    assert list(network.describe(network.positions(NAMES)).code) == list(codes)


def test_notes_add_up():
    notes = [
        "2024 data: left out 1 row (first: row 3)",
        "2024 data: left out 1,200 rows (first: row 9)",
        "odd",
    ]
    assert added_up([*notes, "odd"]) == ["2024 data: left out 1,201 rows (first: row 3)", "odd"]
