"""GraphML, GEXF, GML and JSON, as their specifications and the programs that write them have it."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import nodewise as nw


def column(network, name):
    values = network.features.table[name]
    return [
        cell.tolist() if isinstance(cell, np.ndarray) else None if pd.isna(cell) else cell for cell in values
    ]


def roles(network):
    return network.reading.summary()["columns"]


def graphml(keys, body, direction="undirected"):
    return (
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">'
        f'{keys}<graph edgedefault="{direction}">{body}</graph></graphml>'
    )


def gexf(attributes, nodes, edges="", graph=""):
    return (
        f'<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz"><graph {graph}>'
        f'<attributes class="node">{attributes}</attributes><nodes>{nodes}</nodes><edges>{edges}</edges>'
        "</graph></gexf>"
    )


@pytest.mark.parametrize("extension", ["graphml", "gexf", "gml"])
@pytest.mark.parametrize("seed", range(4))
def test_random_graphs_come_back_as_networkx_wrote_them(tmp_path, extension, seed):
    rng = np.random.default_rng(seed)
    graph = nx.gnm_random_graph(15, 30, seed, directed=seed % 2 == 0)
    for _, data in graph.nodes(data=True):
        data |= {"amount": float(rng.normal() * 10.0 ** rng.integers(-12, 20))} if rng.random() < 0.8 else {}
        data["word"] = str(rng.choice(['a "b" & <c>', "zoë", "[x] # y", "two\nlines"]))
    for *_, data in graph.edges(data=True):
        data["weight"] = float(10.0 ** rng.integers(-6, 3))
    getattr(nx, f"write_{extension}")(graph, path := tmp_path / f"g.{extension}")
    network, _ = nw.read(path)
    assert network.directed == graph.is_directed()
    assert np.allclose(network.adjacency.toarray(), nx.to_numpy_array(graph), 1e-6, 0)
    for name in ("amount", "word"):
        assert column(network, name) == [value for _, value in graph.nodes(data=name)]


def test_graphml_defaults_and_undeclared_keys(save):
    keys = (
        '<key id="v" attr.name="v" attr.type="double"><default>7</default></key>'
        '<key id="w" for="node" attr.name="w"><default/></key>'
        '<key id="e" for="edge" attr.name="weight" attr.type="int"><default>3</default></key>'
        '<key id="l" for="node" attr.name="likes" attr.type="string" attr.list="string"/>'
    )
    body = (
        '<node id="a" labels=":Person"><data key="v">1e-3</data><data key="born">1970</data></node>'
        '<node id="b"><data key="w">k</data><data key="l">["x, y","z"]</data>'
        '<port name="p"><data key="v">99</data></port></node><edge source="a" target="b" targetport="p"/>'
    )
    network, _ = nw.read(save("g.graphml", graphml(keys, body)))
    found = {name: column(network, name) for name in roles(network)}
    assert found == {
        "labels": [":Person", None],
        "v": [0.001, 7],
        "w": [None, "k"],
        "likes": [None, ["x, y", "z"]],
        "born": [1970, None],
    }
    assert network.adjacency[0, 1] == 3


def shape(name, x):
    return (
        f'<data key="g"><y:ShapeNode><y:Geometry x="{x}" y="{-x}"/><y:Fill color="#0{x}CC00"/>'
        f"<y:NodeLabel>{name}<y:LabelModel/></y:NodeLabel></y:ShapeNode></data>"
    )


YED = graphml(
    '<key id="g" for="node" yfiles.type="nodegraphics"/><key id="t" for="node" attr.name="team"/>',
    f'<node id="n0" yfiles.foldertype="folder">{shape("Group", 1)}<graph edgedefault="directed">'
    f'<node id="n0::n0"><data key="t">red</data>{shape("Ann", 2)}</node>'
    f'<node id="n0::n1">{shape("Bob", 3)}</node>'
    '<edge source="n0::n0" target="n0::n1"/></graph></node>'
    f'<node id="n1">{shape("Cy", 4)}</node><edge source="n1" target="n0::n1"/>',
).replace("</graphml>", '<graph><node id="other"/></graph></graphml>')


def test_yeds_groups_labels_and_a_second_graph(save, weights):
    network, labels = nw.read(save("g.graphml", YED), target="team", id="label")
    assert (list(network.ids), labels) == (["Group", "Ann", "Bob", "Cy"], {"Ann": "red"})
    assert weights(network) == {("Ann", "Bob"): 1, ("Cy", "Bob"): 1, ("Bob", "Cy"): 1}
    assert column(network, "parent") == [None, "n0", "n0", None]
    assert "only the first of its 2 graphs" in " ".join(str(network.reading).split())


MIXED = {
    "graphml": graphml(
        "", '<edge source="a" target="b"/><edge source="b" target="c" directed="false"/>', "directed"
    ),
    "gexf": gexf(
        "", "", '<edge source="a" target="b" type="directed"/><edge source="b" target="c" type="mutual"/>'
    ),
    "json": json.dumps(
        {
            "options": {"type": "mixed"},
            "nodes": [{"key": node, "attributes": {"id": 1}} for node in "abc"],
            "edges": [
                {"source": "a", "target": "b", "attributes": {"source": "a survey"}},
                {"source": "b", "target": "c", "undirected": True},
            ],
        }
    ),
}


@pytest.mark.parametrize("extension", MIXED)
def test_an_undirected_edge_among_arcs_runs_both_ways(save, weights, extension):
    path = save(f"g.{extension}", MIXED[extension])
    assert weights(nw.read(path)[0]) == {("a", "b"): 1, ("b", "c"): 1, ("c", "b"): 1}
    assert weights(nw.read(path, directed=False)[0]) == {("a", "b"): 1, ("b", "c"): 1}


@pytest.mark.parametrize(
    ("kind", "spelt", "value"),
    [
        ("byte", "-3", -3),
        ("biginteger", "12", 12),
        ("bigdecimal", "1.5E-3", 0.0015),
        ("double", "0x1.8p+1", 3.0),
        ("boolean", "true", True),
        ("char", "q", "q"),
        ("anyURI", "urn:x", "urn:x"),
        ("liststring", "a |b", ["a", "b"]),
        ("liststring", "[a, 'b, \\'c', &quot;d&quot;]", ["a", "b, 'c", "d"]),
        ("listdouble", "[1, 2.5]", [1.0, 2.5]),
        ("listboolean", "[true, false]", [True, False]),
        ("listlong", "[]", []),
    ],
)
def test_gexf_types(save, kind, spelt, value):
    node = f'<node id="a"><attvalues><attvalue for="0" value="{spelt}"/></attvalues></node><node id="b"/>'
    network, _ = nw.read(save("g.gexf", gexf(f'<attribute id="0" title="v" type="{kind}"/>', node)))
    assert column(network, "v") == [value, None]


@pytest.mark.parametrize(
    ("late", "early"),
    [
        ('start="9" end="10"', 'start="1" end="9"'),
        ('startopen="2"', 'end="2"'),
        ('timestamp="10.0"', 'timestamp="9.0"'),
        ('start="2020-02-01" end="Infinity"', 'start="-Infinity" end="2020-02-01"'),
        ('timestamp="2020-01-01T08:00:00Z"', 'timestamp="2020-01-01T09:00:00+02:00"'),
        ('datefrom="2009-03-02" dateto="2009-03-10"', 'dateto="2009-03-01"'),
    ],
)
def test_of_timed_values_the_latest_counts(save, late, early):
    values = "".join(
        f'<attvalue for="{key}" value="{new}" {late}/><attvalue for="{key}" value="{old}" {early}/>'
        for key, new, old in (("team", "new", "old"), ("v", 2.5, 1))
    )
    declared = '<attribute id="team"/><attribute id="v" type="float"><default>4</default></attribute>'
    text = gexf(declared, f'<node id="a"><attvalues>{values}</attvalues></node><node id="b"/>')
    network, labels = nw.read(save("g.gexf", text), target="team")
    assert (labels, column(network, "v")) == ({"a": "new"}, [2.5, 4])
    assert "latest values of team, v" in " ".join(str(network.reading).split())


def test_gexf_lifetimes_hierarchy_weights_and_kinds(save, weights):
    nodes = (
        '<node id="a" start="3"><nodes><node id="b" timestamps="&lt;[10, 2]&gt;"/></nodes></node>'
        '<node id="c" pid="a"><spells><spell start="7" end="8"/><spell end="5"/></spells></node>'
        '<node id="d" intervals="&lt;[1, 2]; [4, 6]&gt;"><parents><parent for="c"/></parents></node>'
    )
    edges = (
        '<edge source="a" target="b" kind="work" weight="2"/><edge source="c" target="d" kind="home"/>'
        '<edge source="a" target="c" kind="work"><attvalues><attvalue for="weight" value="5" start="2"/>'
        '<attvalue for="weight" value="9" end="2"/></attvalues></edge>'
        '<edge source="b" target="d" kind="home"/>'
    )
    network, _ = nw.read(save("g.gexf", gexf("", nodes, edges)))
    assert (column(network, "start"), column(network, "end")) == ([3, 2, None, 1], [None, 10, 8, 6])
    assert column(network, "pid") == [None, "a", "a", "c"]
    assert weights(network) == {("a", "b"): 2, ("c", "d"): 1, ("a", "c"): 5, ("b", "d"): 1}
    assert {"edges.kind=work", "edges.kind=home"} <= set(network.relations)


def test_gexf_1_0(save):
    text = (
        '<gexf xmlns="http://www.gephi.org/gexf"><graph>'
        '<attributes class="node"><attribute id="0" title="team"/>'
        '</attributes><nodes><node id="a"><attvalues><attvalue id="0" value="x"/></attvalues></node></nodes>'
        '<edges><edge source="a" target="b" type="dir" cardinal="4"/></edges></graph></gexf>'
    )
    network, labels = nw.read(save("g.gexf", text), target="team")
    assert (labels, network.directed, network.adjacency[0, 1]) == ({"a": "x"}, True, 4)
    assert "1 node that only edges name ('b')" in " ".join(str(network.reading).split())


GML = """Creator "someone" # a comment ]
graph [ directed 1
  node [ id 1 note "one

two &amp; &#233; a&copy=1" p 2e-07 tag "a" tag "b" graphics [ x 1.0 y -2 fill "#FF0000" ] ]
  node [ id 2 p -INF ]
  edge [ source 1 target 2 weight 1E-5 ] edge [ source 1 target 2 weight +.5e-5 ]
]"""


def test_gml(save):
    network, _ = nw.read(save("g.gml", GML))
    assert network.adjacency[0, 1] == pytest.approx(1.5e-5)
    assert column(network, "note") == ["one\n\ntwo & é a&copy=1", None]
    assert (column(network, "p"), column(network, "tag")) == ([2e-7, -np.inf], [["a", "b"], None])
    with pytest.raises(nw.InputError, match="line 6: '7 p"):
        nw.read(save("g.gml", GML.replace("id 2", "id 2 7")))


POINTS = list(enumerate([(1.5, 2.0), (3.0, 1.0), (0.5, 7.0)]))
DRAWN = {
    "yed.graphml": YED,
    "gephi.graphml": graphml(
        "",
        "".join(
            f'<node id="{n}"><data key="x">{x}</data><data key="y">{y}</data>'
            f'<data key="size">{x}</data></node>'
            for n, (x, y) in POINTS
        ),
    ),
    "g.gexf": gexf(
        "",
        "".join(
            f'<node id="{n}"><viz:position x="{x}" y="{y}"/><viz:color hex="#0{n}0000"/></node>'
            for n, (x, y) in POINTS
        ),
    ),
    "g.gml": "graph [" + "".join(f"node [id {n} graphics [x {x} y {y} w {x}]]" for n, (x, y) in POINTS) + "]",
    "g.net": "*Vertices 3\n" + "".join(f'{n + 1} "v{n}" {x} {y}\n' for n, (x, y) in POINTS),
    "g.cyjs": json.dumps(
        {
            "elements": {
                "nodes": [
                    {"data": {"id": n}, "position": {"x": x, "y": y}, "selected": n == 1}
                    for n, (x, y) in POINTS
                ]
            }
        }
    ),
    "d3.json": json.dumps(
        {
            "nodes": [
                {"id": n, "x": x, "y": y, "vx": y, "color": "#f00" if n else "#0f0"} for n, (x, y) in POINTS
            ],
            "links": [],
        }
    ),
}


@pytest.mark.parametrize("name", DRAWN)
def test_a_drawing_is_never_a_feature(save, name):
    found = roles(nw.read(save(name, DRAWN[name]))[0])
    assert found["x"] == found["y"] == "ignored (layout)"
    assert all(role.startswith("ignored") for name, role in found.items() if name != "parent")


def test_real_coordinates_are_features(save):
    table = save("nodes.csv", "id,x,y,size\n" + "".join(f"{n},{y},{x},{n + 0.5}\n" for n, (x, y) in POINTS))
    street_map = DRAWN["gephi.graphml"].replace("</graph>", '<data key="crs">epsg:4326</data></graph>')
    for network, _ in (
        nw.read(None, table),
        nw.read(save("g.gexf", DRAWN["g.gexf"]), table),
        nw.read(save("map.graphml", street_map)),
        nw.read(save("g.graphml", DRAWN["gephi.graphml"]), roles=dict.fromkeys(["x", "y", "size"], "number")),
    ):
        assert [roles(network)[name] for name in ("x", "y", "size")] == ["number"] * 3


def test_the_ids_and_colours_of_edges_are_no_features(save):
    links = [
        {"source": at, "target": (at + 1) % 12, "key": at % 2, "color": ["#f00", "#00f"][at < 6]}
        for at in range(12)
    ]
    network, _ = nw.read(
        save("g.json", json.dumps({"nodes": [{"id": at} for at in range(12)], "links": links}))
    )
    assert not network.features
    assert list(network.relations) == ["links"]


def test_cytoscapes_one_list_takes_a_direction_from_the_user(save, weights):
    elements = [
        {"data": {"id": "a"}},
        {"data": {"id": "e", "source": "b", "target": "a"}},
        {"data": {"id": "b"}},
    ]
    assert weights(nw.read(save("g.cyjs", json.dumps({"elements": elements})), directed=True)[0]) == {
        ("b", "a"): 1
    }
