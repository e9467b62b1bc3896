"""From a GraphML file to a Network, beside networkx.read_graphml.

    python -m benchmarks.speed.graphml [EDGES]

The file is as NetworkX writes it: a tenth as many nodes as edges, three attributes a node, and a weight
an edge. Each contender runs in a new process and reads a small file first, so that imports are not timed.
NetworkX stops at its graph; nodewise also types the columns and builds the adjacency matrix.
"""

import sys
import tempfile
from pathlib import Path

import networkx as nx
import numpy as np

from benchmarks.harness import isolated, print_table, timed


def write_file(path, edges):
    rng = np.random.default_rng(0)
    graph = nx.gnm_random_graph(edges // 10, edges, seed=0)
    for _, data in graph.nodes(data=True):
        data |= {"age": int(rng.integers(18, 90)), "spend": rng.random(), "team": f"team {rng.integers(5)}"}
    for *_, data in graph.edges(data=True):
        data["weight"] = round(1 + rng.random(), 3)
    nx.write_graphml_xml(nx.relabel_nodes(graph, "n{}".format), path)


def after_warming(work, path):
    work(path.with_name("small.graphml"))
    return timed(lambda: work(path))


def with_networkx(path):
    graph, seconds = after_warming(nx.read_graphml, path)
    return (len(graph), graph.size()), seconds


def with_nodewise(path):
    from nodewise import read

    (network, _), seconds = after_warming(read, path)
    return (len(network), network.edge_count), seconds


def main(edges):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.graphml")
        write_file(path.with_name("small.graphml"), 1000)
        isolated(write_file, path, edges)
        isolated(with_nodewise, path)  # compiles the kernels, if this is the first run
        results = {"NetworkX": isolated(with_networkx, path), "nodewise": isolated(with_nodewise, path)}
    (expected, baseline), _ = results["NetworkX"]
    assert all(size == expected for (size, _), _ in results.values())
    print_table(
        [
            {
                "reader": name,
                "edges": f"{edges:,}",
                "seconds": seconds,
                "peak GB": peak,
                "speed-up": baseline / seconds,
            }
            for name, ((_, seconds), peak) in results.items()
        ]
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
