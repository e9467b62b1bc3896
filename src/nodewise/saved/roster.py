"""The fitted network's nodes, and whether another network's are the same ones or only have their ids."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from nodewise.compute.types import Array
from nodewise.data import Network
from nodewise.features.encoding import encoded_rows, encoder_of
from nodewise.io.assemble.node_table import ROW_NUMBERS
from nodewise.io.tables.read import ROW_LABELS
from nodewise.views.samples import sample_of

_SKETCH_WIDTH = 4
_MOST_COMPARED = 400
_NEAR = 0.3
"""Of the sketches' spread."""


class Match(NamedTuple):
    places: Array
    """Each node's position in the roster, or -1 for a new one."""
    coincidences: int = 0
    """How many ids are in the roster, though they name other nodes."""


@dataclass(frozen=True, eq=False)
class Roster:
    """Every id. A sample of the nodes also has a sketch of its features, and one of its neighbours."""

    ids: Array
    sample: Array
    of_numbers: Array
    of_terms: Array
    sketches: Array
    neighbours: Array
    other_kind: Array | None
    """If the edges' ends were two kinds of thing, the positions of those that were not predicted."""
    other_prefix: str
    """What stood before their ids."""

    @staticmethod
    def of(network: Network) -> "Roster":
        encoder, sample, rng = encoder_of(network), sample_of(network), np.random.default_rng(0)
        numbers, terms = (
            rng.standard_normal((len(names), _SKETCH_WIDTH)).astype(np.float16)
            for names in (encoder.number_names, encoder.term_names)
        )
        # Aggregates move as the other tables grow, so a node's own columns tell better.
        if not all(block.path for block in encoder.blocks):
            for block in (block for block in encoder.blocks if block.path):
                numbers[block.numbers], terms[block.terms] = 0, 0
        links = network.rows.take(network.arcs, sample)
        degrees = np.diff(links.indptr)
        drawn = links.indptr[:-1] + (rng.random(len(sample)) * degrees).astype(np.intp)
        neighbours = np.where(degrees > 0, np.r_[links.indices, -1][drawn], -1)
        sketches = _sketches(network, sample, numbers, terms)
        return Roster(network.ids, sample, numbers, terms, sketches, neighbours, *_other_kind(network))

    def match(self, network: Network) -> Match:
        """``network`` must have the fit's encoder."""
        nodes, places = self._namesakes(network), np.full(len(network), -1)
        shared = np.flatnonzero(nodes >= 0)
        if not self._are_the_same(network, nodes):
            return Match(places, len(shared))
        same = shared[shared < self._rows_in_place(network, nodes)] if _is_by_row(network) else shared
        places[nodes[same]] = same
        return Match(places, len(shared) - len(same))

    def _namesakes(self, network: Network) -> Array:
        """For each id, the position of the node of its kind that has it, or -1."""
        ids, (others, prefix) = self.ids, _other_kind(network)
        if self.other_kind is None or others is None:
            comparable = network.on_one_machine and network.ids.dtype == ids.dtype
            starts_alike = comparable and np.array_equal(network.ids[: len(ids)], ids)
            return np.arange(len(ids)) if starts_alike else network.find(ids)
        if prefix != self.other_prefix:  # ids get one only while the two kinds share some
            ids = ids.astype(object)
            ids[self.other_kind] = [
                prefix + str(node).removeprefix(self.other_prefix) for node in ids[self.other_kind]
            ]
        nodes = network.find(ids)
        return np.where(np.isin(nodes, others) == np.isin(range(len(ids)), self.other_kind), nodes, -1)

    def _rows_in_place(self, network: Network, nodes: Array) -> int:
        """How many of the first rows are as they were. One row more or less renumbers all later ones."""
        rows = np.flatnonzero(nodes[self.sample] >= 0)
        found = _sketches(network, nodes[self.sample[rows]], self.of_numbers, self.of_terms)
        if (same := np.isclose(found, self.sketches[rows], 1e-3, 1e-3).all(axis=1)).all():
            return len(self.ids)
        return int(np.r_[-1, self.sample[rows]][same.argmin()]) + 1

    def _are_the_same(self, network: Network, nodes: Array) -> bool:
        """Each test is set beside the same test with the ids one out, as files in order fit that too."""
        rows = np.flatnonzero(nodes[self.sample] >= 0)
        if not len(rows := rows[:: 1 + len(rows) // _MOST_COMPARED]):
            return False
        found = _sketches(network, nodes[self.sample[rows]], self.of_numbers, self.of_terms)
        near = _NEAR * np.sqrt(self.sketches.var(axis=0, dtype=np.float64).sum()) + 1e-3
        features, by_chance = (
            np.mean(np.linalg.norm(found - self.sketches[(rows + out) % len(self.sample)], axis=1) <= near)
            for out in (0, 1)
        )
        rows = rows[self.neighbours[rows] >= 0]
        links, links_by_chance = (
            _share_linked(
                network, *(nodes[(ends[rows] + out) % len(nodes)] for ends in (self.sample, self.neighbours))
            )
            for out in (0, 1)
        )
        if _beats(features, by_chance) or _beats(links, links_by_chance):
            return True
        return bool(features == 1 and not links < 0.95)


def _other_kind(network: Network) -> tuple[Array | None, str]:
    return (network.reading.other_kind, network.reading.other_prefix) if network.reading else (None, "")


def _is_by_row(network: Network) -> bool:
    """Whether the ids only number a table's rows, so that nothing but its place identifies a node."""
    if network.edge_count or not network.on_one_machine:
        return False
    column = network.reading.facts["id_column"] if network.reading else None
    return column == ROW_NUMBERS or (
        column in (None, ROW_LABELS) and np.array_equal(network.ids, np.arange(len(network)))
    )


def _sketches(network: Network, nodes: Array, of_numbers: Array, of_terms: Array) -> Array:
    numbers, terms = encoded_rows(network, nodes)
    both = numbers @ of_numbers.astype(np.float32) / max(of_numbers.any(axis=1).sum(), 1) ** 0.5
    return np.asarray(both + terms @ of_terms.astype(np.float32), np.float32)


def _share_linked(network: Network, ones: Array, others: Array) -> float:
    """Of the pairs that are there. NaN if none is."""
    if not (there := (ones >= 0) & (others >= 0)).any():
        return np.nan
    links = network.rows.take(network.arcs, ones[there])
    return float(np.sum(links.indices == np.repeat(others[there], np.diff(links.indptr))) / there.sum())


def _beats(share: float, by_chance: float) -> bool:
    by_chance = np.nan_to_num(by_chance)
    return bool(by_chance < 0.8 and share > by_chance + 0.4 * (1 - by_chance))
