import csv
import io
import stat

import networkx as nx
import openpyxl
import pandas as pd
import pytest
from graphs import real_data

import nodewise as nw
from nodewise.io.write.atomic import atomic_path
from nodewise.io.write.graphs.results import set_attributes
from nodewise.io.write.tables import write_result


def result(ids, label="x"):
    return pd.DataFrame({"id": ids, "label": label, "source": "predicted", "confidence": 0.75})


def test_a_spreadsheet_runs_no_cell_as_a_formula(tmp_path):
    ids = ["=1+1", "@x", "+49", "-1", "-x", "zoë", "a;=b"]
    write_result(result(ids).assign(**{"=p": 1}), tmp_path / "out.csv")
    content = (tmp_path / "out.csv").read_text()
    assert content.startswith("\ufeffid,label,source,confidence,'=p\n")
    assert '"a;=b"' in content
    assert [row[0] for row in csv.reader(content.splitlines())][1:] == [
        "'=1+1",
        "'@x",
        "'+49",
        "-1",
        "'-x",
        "zoë",
        "a;=b",
    ]


def test_excel_gets_ids_and_labels_as_text(tmp_path):
    write_result(result([1234567890123456789], "=A1"), tmp_path / "out.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("1234567890123456789", "s"),
        ("=A1", "s"),
        ("predicted", "s"),
        (0.75, "n"),
    ]


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "parquet"])
def test_a_filled_in_sheet_is_never_replaced(tmp_path, extension):
    path, sheet = (
        tmp_path / f"sheet.{extension}",
        pd.DataFrame({"id": ["a", "b"], "label": "", "reason": "hard"}),
    )
    for frame in (sheet, result(["a"]), sheet, sheet.assign(label=["", "cat"])):
        write_result(frame, path)
    before = path.read_bytes()
    with pytest.raises(nw.InputError, match="someone filled in"):
        write_result(sheet, path)
    assert path.read_bytes() == before


def test_an_input_is_never_replaced_under_any_name(save, tmp_path):
    network, _ = nw.read(save("edges.csv", "a,b\n"))
    (tmp_path / "link.csv").symlink_to(tmp_path / "edges.csv")
    for name in ("edges.csv", "link.csv"):
        with pytest.raises(nw.InputError, match="one of the input files"):
            write_result(result(["a"]), tmp_path / name, network)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(save, tmp_path):
    def interrupted():
        with atomic_path(path) as temporary:
            temporary.write_text("half")
            raise KeyboardInterrupt

    path = save("out.csv", "old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    write_result(result(["a"]), path)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


@pytest.mark.parametrize("extension", ["gexf", "graphml"])
def test_tables_become_a_graph_file_with_every_column(save, tmp_path, extension):
    edges = save("edges.csv", "source,target,weight,type,since\n007,b,2.5,call,2020-01-31\nb,c,1,mail,\n")
    nodes = save("nodes.csv", "id,age,start,kind\n007,30,2021-05-06,x\nb,,,\nc,41,2020-01-01,y\n")
    network, labels = nw.read(edges, nodes, "kind")
    write_result(result(network.ids), tmp_path / f"out.{extension}", network, labels.name)
    graph = getattr(nx, f"read_{extension}")(tmp_path / f"out.{extension}")
    assert (
        graph.nodes["007"].items()
        >= {"age": 30, "kind": "x", "kind_predicted": "x", "kind_confidence": 0.75}.items()
    )
    assert not {"age", "kind"} & graph.nodes["b"].keys()
    assert graph.edges["007", "b"].items() >= {"weight": 2.5, "edge type": "call"}.items()
    again, same = nw.read(tmp_path / f"out.{extension}", target="kind")
    assert same == labels
    assert again.reading.summary()["columns"]["kind_predicted"].startswith("ignored")


@pytest.mark.parametrize("extension", ["gexf", "graphml"])
@pytest.mark.parametrize(
    ("name", "node", "position", "size"),
    [
        ("LesMiserables.gexf", "0.0", (132.3315, -245.4011), (77, 254)),
        ("quakers-network.graphml", "George Keith", (74.20926, -414.67795), (96, 162)),
    ],
)
def test_gephis_positions_survive_in_either_format(tmp_path, extension, name, node, position, size):
    network, _ = nw.read(real_data(f"files/gephi/{name}"))
    write_result(result(network.ids), tmp_path / f"out.{extension}", network, "kind")
    # NetworkX finds no positions under the namespace that Gephi 0.7 wrote.
    content = (tmp_path / f"out.{extension}").read_bytes().replace(b"http:///", b"http://")
    graph = getattr(nx, f"read_{extension}")(io.BytesIO(content))
    data = graph.nodes[node]
    place = data["viz"]["position"] if extension == "gexf" else data
    assert ((place["x"], place["y"]), (len(graph), graph.size())) == (position, size)
    assert data["kind_predicted"] == "x"
    assert name.startswith("quakers") or (data["label"], data["Modularity Class"]) == ("Myriel", 0)


def test_attributes_go_back_on_a_networkx_graph():
    graph = nx.path_graph(2)
    set_attributes(graph, result(["1", 0], ["a", "b"]), "kind")
    assert dict(graph.nodes(data="kind_predicted")) == {0: "b", 1: "a"}
    with pytest.raises(nw.InputError, match="no node 5"):
        set_attributes(graph, result([5]))


@pytest.mark.parametrize("extension", ["csv", "xlsx", "parquet"])
@pytest.mark.parametrize("edit", [{"source": "given"}, {"source": "checked"}, {"label": "y"}])
@pytest.mark.parametrize("chance", [0.75, 1.0])
def test_a_result_that_someone_confirmed_or_corrected_is_never_replaced(tmp_path, extension, edit, chance):
    path = tmp_path / f"out.{extension}"
    frame = result(list("abc")).assign(
        source=["given", "predicted", "predicted"], confidence=[1, chance, chance]
    )
    frame = frame.assign(p_x=frame["confidence"], p_y=1 - frame["confidence"])
    write_result(frame, path)
    write_result(frame, path)
    kind = extension.replace("xlsx", "excel")
    edited = getattr(pd, f"read_{kind}")(path, **({"engine": "openpyxl"} if kind == "excel" else {}))
    edited.loc[1, list(edit)] = list(edit.values())
    getattr(edited, f"to_{kind}")(path, index=False)
    before = path.read_bytes()
    with pytest.raises(nw.InputError, match="filled in or confirmed"):
        write_result(frame, path)
    assert path.read_bytes() == before


def test_a_graph_file_holds_the_input_as_it_was_read(save, tmp_path):
    edges = save("edges.csv", 'source,target,weight,since\na,b,"1,250",01/02/2024\n')
    network, _ = nw.read(edges, decimal=",", day_first=True)
    edges.unlink()
    write_result(result(network.ids), tmp_path / "out.graphml", network)
    data = nx.read_graphml(tmp_path / "out.graphml").edges["a", "b"]
    assert (data["weight"], data["since"][:10]) == (1.25, "2024-02-01")


@pytest.mark.parametrize(
    ("classes", "options"),
    [(1, {}), (1, {"positive": 0}), (2, {"positive": 1}), (2, {"method": "ica"}), (35, {"coverage": 0.9})],
)
def test_an_untouched_result_is_replaced(tmp_path, classes, options):
    network, _ = nw.read(nx.disjoint_union(nx.cycle_graph(100), nx.path_graph(3)))
    prediction = nw.classify(network, {node: node % classes for node in range(70)}, **options)
    for name in ("out.csv", "out.xlsx") * 2:
        prediction.write(tmp_path / name)
    assert len(pd.read_csv(tmp_path / "out.csv")) == 103
