"""Seeded properties: what is written reads back, and damage gives our own error."""

import contextlib
import json
import random
import tempfile
import unicodedata
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nodewise as nw
from nodewise.io.write.tables import write_result

AWKWARD = [
    "007",
    "7",
    "7.0",
    "NA",
    "-1",
    "1e5",
    "=1+1",
    "'=x",
    "'",
    "# a",
    "#b",
    "%",
    "id",
    "label",
    "Total",
    'a"b',
    '"',
    "a,b",
    "a;b",
    "a\nb",
    "a\tb",
    "true",
    "_x0041_",
    "sep=;",
    "1234567890123456789",
]
TEXT = st.sampled_from(AWKWARD) | st.text(
    st.characters(exclude_categories=["C"]), min_size=1, max_size=8
).map(str.strip).filter(bool)


def loosely(text):
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".0")


@pytest.mark.parametrize("extension", ["csv", "tsv", "csv.gz", "xlsx", "parquet", "graphml", "gexf"])
@given(
    st.lists(
        st.tuples(TEXT, TEXT),
        min_size=2,
        max_size=8,
        unique_by=(lambda p: unicodedata.normalize("NFD", p[0]), lambda p: loosely(p[1])),
    )
)
def test_any_ids_and_labels_read_back(extension, pairs):
    ids, labels = map(list, zip(*pairs, strict=True))
    edges = pd.DataFrame({"source": ids, "target": ids[1:] + ids[:1]})
    frame = pd.DataFrame({"id": ids, "label": labels, "source": "given", "confidence": 1.0})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"out.{extension}")
        write_result(frame, path, nw.read(edges)[0])
        if extension in ("graphml", "gexf"):
            found = nw.read(path, target="label_predicted", as_classes=True)[1]
        else:
            found = nw.read(edges, labels=path, as_classes=True)[1]
    assert found == dict(pairs)


SAMPLES = {
    "edges.csv": 'source,target,weight\na,b,1.5\nb,"c, d",2\n"c, d",a,\n',
    "edges.txt": "# title\n1 2 0.5\n2 3 1\n3 1 2\n",
    "matrix.csv": ",a,b,c\na,0,1,0\nb,1,0,2\nc,0,2,0\n",
    "graph.adjlist": "a b c\nb a\nc\n",
    "graph.sif": "a\tpp\tb\tc\nb\tpd\tc\nd\n",
    "graph.paj": '*Vertices 3\n1 "a" 0.1 0.2\n2 "b"\n3 c\n*Arcs :1 "r"\n1 2 0.5\n'
    "*Edgeslist\n3 1 2\n*Matrix\n0 1 0\n1 0 0\n0 0 0\n*Partition k\n*Vertices 3\n1\n2\n1\n",
    "graph.json": json.dumps(
        {
            "nodes": [{"id": "a", "k": [1]}, {"id": 2, "k": {"x": 1}}],
            "links": [{"source": "a", "target": 2, "value": 1}],
        }
    ),
    "nodes.csv": 'id;n;day;note;kind\na;1,5;31.01.2024;"x; y";p\nb;2.000,5;13/02/2024;z;\nc;;2024-1-1;w;q\n',
    "labels.csv": "id,label,reason,origin\na,p,hard,suggested\nb,,hard,check\n",
    "features.json": '{"a": [1, 2], "b": ["x"], "c": [0.5]}',
}
INSERTS = [
    b'"',
    b",",
    b";",
    b"\n",
    b" ",
    b"\t",
    b"\0",
    b"\xff",
    b"*",
    b"-",
    b"#",
    b"9" * 25,
    b"[",
    b"{",
    b"e999",
    "²".encode(),
    b"null",
    b"\\ud800",
]


def damaged(data, rng):
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        end = rng.choice([at, at, at + 1, at + rng.randint(2, 12), len(data) if rng.random() < 0.3 else at])
        data = (
            data[:at] + rng.choice([b"", rng.choice(INSERTS), data[rng.randrange(at + 1) : at]]) + data[end:]
        )
    return data


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_gives_only_our_own_error(save, name):
    rng, edges = random.Random(0), pd.DataFrame({"source": ["a", "b"], "target": ["b", "c"]})
    role = name.partition(".")[0]
    read = 0
    for _ in range(100):
        path = save(name, damaged(SAMPLES[name].encode(), rng))
        arguments = (
            {"graph": edges, role: path} if role in ("nodes", "labels", "features") else {"graph": path}
        )
        with contextlib.suppress(nw.InputError):
            read += bool(str(nw.read(**arguments, target="kind" if role == "nodes" else None)[0].reading))
    assert 0 < read < 100 or name == "graph.adjlist"
