"""PGMax's side of speed/selection.py: replaces a saved field by its beliefs and the time they took."""

import sys
import time

import jax
import numpy as np
from pgmax import fgraph, fgroup, infer, vgroup

field = dict(np.load(sys.argv[1]))
nodes = vgroup.NDVarArray(num_states=len(field["psi"]), shape=(len(field["potentials"]),))
graph = fgraph.FactorGraph(nodes)
pairs = [[nodes[first], nodes[second]] for first, second in field["edges"].tolist()]
graph.add_factors(fgroup.PairwiseFactorGroup(pairs, log_potential_matrix=np.log(field["psi"])))
solver = infer.build_inferer(graph.bp_state, backend="bp")


@jax.jit
def beliefs(potentials):
    start = solver.init(evidence_updates={nodes: potentials})
    arrays = solver.run(start, num_iters=int(field["rounds"]), damping=0.0, temperature=1.0)
    return infer.get_marginals(solver.get_beliefs(arrays))[nodes]


compiled = beliefs.lower(field["potentials"]).compile()
began = time.perf_counter()
answer = np.asarray(compiled(field["potentials"]))
np.savez(sys.argv[1], beliefs=answer, seconds=time.perf_counter() - began)
