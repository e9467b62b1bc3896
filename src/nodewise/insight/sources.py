"""What a network was read from, and the same network with less to go by."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np
import scipy.sparse as sp

from nodewise.data import Network, Target, per_network
from nodewise.evaluation.references import without_links
from nodewise.validation.samples import unlabelled_sample
from nodewise.validation.screening.leaks import find_leaks

_UNLABELLED_KEPT = 5000


def input_names(network: Network) -> tuple[str, ...]:
    """The files, without their folders, or the database."""
    if network.reading is None:
        return ()
    files = tuple(dict.fromkeys(path.name for path in network.reading.inputs))
    return files or tuple(filter(None, [network.reading.facts.get("source")]))


def rows_noun(network: Network) -> str:
    """What the user calls the nodes, in the plural: the name of their table or column, if they gave one."""
    facts = network.reading.facts if network.reading else {}
    if not facts.get("source") and facts.get("graph"):
        return "nodes"
    name = str(facts.get("table") or "nodes").removesuffix("_id")
    return (
        name if name.endswith("s") else f"{name} rows" if name.endswith(("y", "h", "x", "a")) else f"{name}s"
    )


def other_tables(network: Network) -> list[str]:
    """The tables and shared columns that paths lead through, the nearest first. Edge lists are the links."""
    facts = network.reading.facts if network.reading else {}
    own = facts.get("table")
    pointing = Counter(
        key["column"].rpartition(".")[0] for key in facts.get("keys", ()) if key["parent"] == own
    )
    pointing["edges"] += bool(facts.get("graph"))  # without a direction, a graph's edges have one key
    paths = [_steps(network, matrix.block) for matrix in network.features.matrices if matrix.block]
    steps = sorted(((depth, name) for path in paths for depth, name in enumerate(path)), key=lambda x: x[0])
    return [name for name in dict.fromkeys(name for _, name in steps) if name != own and pointing[name] < 2]


def without_table(network: Network, labels: Target, table: str) -> Network:
    """Without the features and relations of every path through the table, and screened anew."""
    matrices = tuple(m for m in network.features.matrices if table not in _steps(network, m.block))
    relations = {name: r for name, r in network.other_relations.items() if table not in _steps(network, name)}
    features = replace(network.features, matrices=matrices)
    rest = Network(
        network.adjacency, features, network.ids, network.directed, relations=relations, times=network.times
    )
    return find_leaks(rest, labels).network


def features_alone(network: Network, labels: Target) -> tuple[Network, Target]:
    """A network without links, and the labels in it. Of many unlabelled rows, a sample is enough."""
    if len(network) - len(labels) <= 2 * _UNLABELLED_KEPT:
        return without_links(network), labels
    rows = np.union1d(labels.nodes, unlabelled_sample(network, labels, _UNLABELLED_KEPT))
    times = None if network.times is None else network.times[rows]
    few = Network(sp.csr_array((len(rows),) * 2), network.features.take(rows), times=times)
    moved = replace(labels, nodes=np.searchsorted(rows, labels.nodes), ids=None)
    return find_leaks(few, moved).network, moved


def with_all_links(network: Network) -> Network:
    """A network whose adjacency also holds a sample of the pairs that share values, to measure and draw."""
    return _with_all_links(network.bare) if network.other_relations else network


@per_network
def _with_all_links(network: Network) -> Network:
    if (pairs := network.approximate_adjacency) is network.adjacency:
        return network
    return Network(pairs, ids=network.ids, directed=network.directed)


def _steps(network: Network, path: str) -> list[str]:
    """Shared columns that differ only by a number, such as actor_1 and actor_2, are one."""
    tables = network.reading.facts.get("tables", ()) if network.reading else ()
    names = (step.removeprefix("latest of ").partition(" (")[0] for step in path.split(" > "))
    return [name if name in tables else re.sub(r"[_ ]?\d+", "", name) for name in names]
