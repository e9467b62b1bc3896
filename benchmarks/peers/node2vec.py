"""PecanPy's node2vec, in its fastest mode, at its defaults: node2vec.py EDGES NODES OUT. Prints its time."""

import os
import sys
import time

import numpy as np
from pecanpy.pecanpy import FirstOrderUnweighted


def main(edges, count, out):
    graph = FirstOrderUnweighted(workers=len(os.sched_getaffinity(0)))
    graph.read_edg(edges, weighted=False, directed=False)
    graph.simulate_walks(1, 2)  # compiles
    start = time.perf_counter()
    found = graph.embed(dim=64)
    print(time.perf_counter() - start)
    vectors = np.zeros((int(count), 64))
    vectors[list(map(int, graph.nodes))] = found
    np.save(out, vectors)


if __name__ == "__main__":
    main(*sys.argv[1:])
