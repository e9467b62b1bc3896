"""A GEXF or GraphML input comes back byte for byte, but for the added attributes."""

import re
from xml.etree import ElementTree

import networkx as nx
import pandas as pd
import pytest

import nodewise as nw
from nodewise.io.write.tables import write_result

GEXF = """<?xml version='1.0' encoding='UTF-8'?>
<!-- saved by hand -->
<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">
  <graph mode="dynamic" timeformat="date">
    <attributes class="node"><attribute id="0" title="team" type="string"/></attributes>
    <attributes class="node" mode="dynamic"><attribute id="1" title="team_source" type="float"/></attributes>
    <nodes>
      <node id="a" label='A > "B"' start="2020-01-01">
        <attvalues>
          <attvalue for="0" value="x"/>
          <attvalue for="1" value="1.50" start="2020-01-01" end="2020-02-01"/>
        </attvalues>
        <viz:shape value="square"/>
      </node>
      <node id="b" label="Bé"><attvalues></attvalues><spells><spell end="2021-01-01"/></spells></node>
    </nodes>
    <edges><edge source="a" target="b" kind="work"><viz:thickness value="2"/></edge></edges>
  </graph>
</gexf>
"""
YED = """<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns" xmlns:y="http://www.yworks.com/xml/graphml">
  <key id="d0" for="node" attr.name="team" attr.type="string"><default/></key>
  <key id="d1" for="node" yfiles.type="nodegraphics"/>
  <graph edgedefault="directed">
    <node id="b" yfiles.foldertype="folder">
      <data key="d1"><y:GroupNode><y:NodeLabel>Bé</y:NodeLabel></y:GroupNode></data>
      <graph edgedefault="directed">
        <node id="a">
          <data key="d0"><![CDATA[x]]></data>
          <data key="d1">
            <y:ShapeNode><y:Geometry x="1" y="2"/><y:NodeLabel>A</y:NodeLabel></y:ShapeNode>
          </data>
        </node>
      </graph>
    </node>
    <edge source="a" target="b"/>
  </graph>
  <graph><node id="a"/></graph>
</graphml>
""".replace("\n", "\r\n")
OURS = re.compile(rb'\s*<\w+ \w+="nodewise\d+"[^>]*(/>|>[^<]*</data>)')


def write(path, output, label='<y> & "z"', nodes=None, **options):
    network, _ = nw.read(path, nodes, target="team", **options)
    path.unlink()
    frame = pd.DataFrame({"id": network.ids, "label": label, "source": "predicted", "confidence": 0.75})
    write_result(frame, output, network, "team")
    return output.read_bytes()


def attributes(path):
    table = nw.read(path)[0]
    return table.features.table.set_axis(table.ids)


@pytest.mark.parametrize("options", [{}, {"id": "label"}])
@pytest.mark.parametrize(("extension", "text"), [("gexf", GEXF), ("graphml", YED)], ids=["gexf", "yed"])
def test_only_our_attributes_are_added(save, tmp_path, extension, text, options):
    written = write(save(f"in.{extension}", text), out := tmp_path / f"out.{extension}", **options)
    assert OURS.sub(b"", written) == text.encode()
    assert attributes(out).loc[["a", "b"], "team_predicted"].tolist() == ['<y> & "z"'] * 2
    once_more = write(save(f"again.{extension}", written), out, "new", **options)
    assert once_more == written.replace(b"&lt;y&gt; &amp; &quot;z&quot;", b"new")


def test_a_users_attribute_of_the_same_name_stays(save, tmp_path):
    write(save("in.gexf", GEXF), tmp_path / "out.gexf")
    assert attributes(tmp_path / "out.gexf").loc["a", ["team_source", "team_source (2)"]].tolist() == [
        1.5,
        "predicted",
    ]


def test_data_stand_before_a_nested_graph_as_the_schema_asks(save, tmp_path):
    group = ElementTree.fromstring(write(save("in.graphml", YED), tmp_path / "out.graphml")).find("*/{*}node")
    assert [child.tag.partition("}")[2] for child in group] == ["data"] * 4 + ["graph"]


BARE = {
    "graphml": '<g:graphml xmlns:g="http://graphml.graphdrawing.org/xmlns"><g:graph edgedefault="undirected">'
    '<g:node id="a" /><g:edge source="a" target="b"/></g:graph></g:graphml>',
    "gexf": '<gexf xmlns="http://www.gexf.net/1.2draft"><graph><nodes><node id="a"/></nodes>'
    '<edges><edge source="a" target="b"/></edges></graph></gexf>',
}


@pytest.mark.parametrize("extension", BARE)
def test_a_node_tables_rows_and_columns_are_added(save, tmp_path, extension):
    nodes = save("nodes.csv", "id,age,team\nc,30,x\nb,41,\na,,y\n")
    write(save(f"in.{extension}", BARE[extension]), out := tmp_path / f"out.{extension}", "p", nodes)
    graph = getattr(nx, f"read_{extension}")(out)
    assert dict(graph.nodes(data="age")) == {"a": None, "b": 41, "c": 30}
    assert dict(graph.nodes(data="team")) == {"a": "y", "b": None, "c": "x"}
    assert dict(graph.nodes(data="team_predicted")) == dict.fromkeys("abc", "p")


def test_the_other_format_gets_values_kinds_and_positions(save, tmp_path):
    write(save("in.gexf", GEXF), tmp_path / "out.graphml")
    graph = nx.read_graphml(tmp_path / "out.graphml")
    assert graph.nodes["a"].items() >= {"label": 'A > "B"', "team": "x", "team_source": 1.5}.items()
    assert graph.edges["a", "b"]["kind"] == "work"
    write(save("in.graphml", YED), tmp_path / "out.gexf")
    node = nx.read_gexf(tmp_path / "out.gexf").nodes["a"]
    assert (node["label"], node["viz"]["position"]) == ("A", {"x": 1, "y": 2, "z": 0})


def test_vectors_are_attributes_too(save, tmp_path):
    network, _ = nw.read(save("in.graphml", BARE["graphml"]))
    write_result(
        pd.DataFrame({"id": ["a", "b"], "embedding_0": [0.5, 2.0]}), tmp_path / "out.graphml", network
    )
    assert dict(nx.read_graphml(tmp_path / "out.graphml").nodes(data="embedding_0")) == {"a": 0.5, "b": 2}
