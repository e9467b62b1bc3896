import numpy as np
import pyarrow as pa
import pytest

import nodewise as nw
from nodewise.io.tables import factorise

PATH = {("a", "b"): 1, ("b", "c"): 1}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a,b\nb,c\n", PATH),
        ("a,b\nc,d\nx,y\n", {("a", "b"): 1, ("c", "d"): 1, ("x", "y"): 1}),
        ("a b\n", {("a", "b"): 1}),
        ("u,v\nv,w\n", {("u", "v"): 1, ("v", "w"): 1}),
        ("  a   b\n  b \t c  \n", PATH),
        ("Title\n# made today\n% twice\na b\n# halfway there\nb c\n", PATH),
        ("From,To\na,b\nb,c\n", PATH),
        ("when,Target,Source\n1,b,a\n2,c,b\n", PATH),
        ("#node1\tnode2\na\tb\nb\tc\n", PATH),
        ("payer_id,payee_id\na,b\nb,c\n", PATH),
        ("customer,friend\n1,2\n2,3\n", {("1", "2"): 1, ("2", "3"): 1}),
        (",who,whom\n0,a,b\n1,b,c\n", PATH),
        ('"who" "whom"\n"1" "a" "b"\n"2" "b" "c"\n"3" "c" "c"\n', PATH),
        ("#python,#java\n#java,#go\n", {("#java", "#python"): 1, ("#go", "#java"): 1}),
        ("a,b\nb,a\nb,c\nc,b\n", PATH),
        ("a,b\nb,a\nb,c\na,b\nc,c\n", {("a", "b"): 3, ("b", "c"): 1}),
        ("a b 1700000000\nb c 1700000900\n", PATH),
        ("source,target,dist\na,b,5\nb,c,7\n", PATH),
        ("source,target,Weight\na,b,2.5\nb,c,\na,c,0\n", {("a", "b"): 2.5, ("b", "c"): 1}),
        ("source;target;weight\na;b;2,5\nb;c;1\nTotal;;3,5\n", {("a", "b"): 2.5, ("b", "c"): 1}),
        ("a b {'weight': 3, 'kind': 'x'}\nb c {}\n", {("a", "b"): 3, ("b", "c"): 1}),
        ("a b\nb a c\nc b\nz\n", PATH),
        ("source,target\n1,2.0\n2,3.0\n3,\n", {("1", "2"): 1, ("2", "3"): 1}),
        (",a,b,c\na,0,1,0\nb,1,0,2\nc,0,2,0\n", {("a", "b"): 1, ("b", "c"): 2}),
    ],
)
def test_an_edge_list_is_understood(save, weights, content, expected):
    network, _ = nw.read(save("edges.txt", content))
    assert weights(network) == expected
    assert not network.directed


def test_the_node_table_tells_a_header_of_plain_words(save, weights):
    nodes = save("nodes.csv", "name,kind\na,x\nb,y\nc,x\n")
    assert weights(nw.read(save("edges.csv", "mentor,pupil\na,b\nb,c\n"), nodes)[0]) == PATH


def test_a_marker_for_no_end_does_not_become_a_hub(save):
    network, _ = nw.read(
        save("edges.csv", "id,referrer\n" + "".join(f"{i},{i - 1 if i % 4 else 'NULL'}\n" for i in range(20)))
    )
    assert (len(network), network.edge_count) == (20, 15)
    assert "left out 5 rows without both ends" in " ".join(str(network.reading).split())


def test_options_override_what_is_detected(save, weights):
    path = save("edges.csv", "kind,x,y,km,weight\nroad,a,b,5,9\nrail,b,c,7,9\nroad,c,a,2,9\n")
    ends = {"source_column": "y", "target_column": "x", "directed": True}
    assert weights(nw.read(path, **ends, weight="km", edges_where="kind=Road")[0]) == {
        ("b", "a"): 5,
        ("a", "c"): 2,
    }
    assert set(weights(nw.read(path, **ends, weight="none")[0]).values()) == {1}
    bare = save("bare.txt", "from to 4\nto c 6\n")
    assert weights(nw.read(bare, header=False, weight="3")[0]) == {("from", "to"): 4, ("c", "to"): 6}
    assert weights(nw.read(save("words.csv", "p,q\na,b\nb,c\n"), header=True)[0]) == PATH
    assert weights(nw.read(save("lists.csv", "b,a,c\n"), format="adjlist")[0]) == PATH


def test_gephis_type_column_gives_direction(save):
    path = save("edges.csv", "Source,Target,Type\na,b,Directed\n")
    assert nw.read(path)[0].directed
    assert not nw.read(path, directed=False)[0].directed


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (
            "source,target,weight\na,b,1\n\nb,c,-inf\n",
            {},
            r"row 4: the edge from b to c has the weight -inf.*weight='none'",
        ),
        ("source,target,weight\na,b,inf\n", {}, r"row 2.*finite"),
        ("source,target,weight\na,b,heavy\n", {}, r"row 2: weight is 'heavy'"),
        ("source,target,kind\na,b,road\n", {"edges_where": "kind=raod"}, r"Did you mean 'road'"),
        ("source,target\na,b\n", {"weight": "km"}, r"no column 'km' \(weight=\)"),
        ("1 2\n1 3\n2 3\n4", {}, r"line 4: '4' has another number of cells"),
        ("1 2\n2 3\n3 4\n" * 200 + "4", {}, r"line 601: 1 cell"),
        ("a\nb\n", {}, "one column"),
        ("source,target\n", {}, "no nodes and no edges"),
    ],
)
def test_bad_edges_are_refused(save, content, options, message):
    with pytest.raises(nw.InputError, match=message):
        nw.read(save("edges.txt", content), **options)


def test_the_compiled_numbering_equals_arrows(monkeypatch):
    rng = np.random.default_rng(0)
    pool = ["a", "a\0", "é", None, *(("x" * rng.integers(30) + str(n))[-40:] for n in range(400_000))]
    cells = pa.array(pool).take(rng.integers(len(pool), size=900_000))
    parts = [pa.chunked_array([pa.array(["q"]), cells[3:500_000]]), pa.array(pool[:4]), cells[500_000:]]
    expected = factorise.number_ids(parts)
    monkeypatch.setattr(factorise, "WORTH_COMPILING", 0)
    for threads in "12":
        monkeypatch.setenv("NODEWISE_THREADS", threads)
        ids, codes = factorise.number_ids(parts)
        assert ids.equals(expected[0])
        np.testing.assert_array_equal(codes, expected[1])
