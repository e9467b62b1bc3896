"""The network: ids, links and what is known about each node."""

import copy
import functools
import html
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse as sp

from nodewise.compute.rows.partitions import LocalRows, Rows
from nodewise.compute.types import Array, Block, Sparse
from nodewise.data.adjacency import clean_adjacency, raised, with_unit_weights
from nodewise.data.cache import Cache
from nodewise.data.features import Features
from nodewise.data.mask import Mask
from nodewise.data.meaning import with_meanings
from nodewise.data.relations import LINKS, MAIN, Arcs, Relation, Sum
from nodewise.errors import InputError, option
from nodewise.text.model import TextModel, TextModelLike

_PAIRS_A_NODE, _MOST_PAIRS = 100, 20_000_000


class Linking(NamedTuple):
    """How a method takes the links."""

    power: int = 1
    """Of the weights: 0 drops them, and -1 takes them for distances."""
    flattened: bool = False
    """Whether the other relations become direct links, for a method that knows only those."""


class Network:
    """An immutable network.

    Args:
        adjacency: a square SciPy matrix, array or frame of weights. Loops are dropped.
        features: one row a node: a dense or sparse matrix, or a frame with columns of any kind.
            A frame that is indexed by the ids is matched by id.
        ids: the nodes' names, ``0..n-1`` by default.
        directed: whether ``adjacency[i, j]`` is an arc from i to j. If not, a pair is linked when
            either of its two entries is.
        only: a mask of the nodes to predict and suggest. The others still pass information on.
        group: the column of ``features`` that says which nodes belong together, such as a household
            or a site. Validation then hides whole groups.
        roles: overrides what columns of ``features`` are taken for, as in ``{"zip": "category"}``.
        relations: further ways in which the nodes are linked, by name, such as through a shared device.
        times: when each node came to be, in seconds. A node may then see only earlier ones: the
            adjacency must be empty, and the relations must keep that rule.
        text_model: also read text columns by their meaning: ``True``, a model's name, or a folder.
        reading: what was understood of the input; ``nodewise.read`` supplies it.
    """

    on_one_machine = True
    mask = Mask()
    linking = Linking()
    times: Array | None = None
    other_relations: Mapping[str, Relation] = MappingProxyType({})
    """Those that do not follow from the adjacency."""
    unmasked: "Network | None" = None
    """If some of the features are masked, the network that has them all."""
    _masked: "Network | None" = None
    _bare: "Network | None" = None

    def __init__(
        self,
        adjacency: Any,
        features: Any = None,
        ids: Iterable[Hashable] | None = None,
        directed: bool = False,
        *,
        only: Array | None = None,
        group: str | None = None,
        roles: dict[str, str] | None = None,
        relations: Mapping[str, Relation] | None = None,
        times: Array | None = None,
        text_model: TextModelLike = None,
        reading: Any = None,
    ) -> None:
        if isinstance(adjacency, pd.DataFrame) and set(adjacency.index) == set(adjacency.columns):
            ids = adjacency.index if ids is None else ids
            adjacency = adjacency[adjacency.index]
        self.adjacency: Sparse = clean_adjacency(adjacency, directed)
        self._index = _as_index(ids, len(self))
        features = with_meanings(Features.of(features, self._index, roles), TextModel.of(text_model))
        self._set_up(LocalRows(len(self)), directed, features, only, group, reading)
        self.other_relations = dict(relations or {})
        if times is not None:
            self.times = _as_times(times, self.adjacency)

    def _set_up(
        self,
        rows: Rows,
        directed: bool,
        features: Features,
        only: Array | None = None,
        group: str | None = None,
        reading: Any = None,
    ) -> None:
        """What every network has, wherever its rows live."""
        self.rows, self.directed, self.features, self.reading = rows, directed, features, reading
        self.cache = Cache()
        self.only = None if only is None else _as_mask(only, rows.count)
        self.group = None if group is None else features.column_named(group)

    def __len__(self) -> int:
        return int(self.adjacency.shape[0])

    def __repr__(self) -> str:
        links = f"{self.edge_count:,} {'arcs' if self.directed else 'edges'}"
        return f"Network({len(self):,} nodes, {links}, {self.features})"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self.reading or self))}</pre>"

    def __deepcopy__(self, memo: dict[int, Any]) -> "Network":
        """It never changes, so scikit-learn's clones may share it, and with it its views."""
        return self

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"cache": Cache(), "_masked": None}

    @functools.cached_property
    def ids(self) -> Array:
        """The ids, in node order."""
        ids = self._index.to_numpy(copy=True)
        ids.flags.writeable = False
        return ids

    @property
    def edge_count(self) -> int:
        return int(self.adjacency.nnz if self.directed else self.adjacency.nnz // 2)

    @property
    def is_weighted(self) -> bool:
        return bool(self.edge_count and np.ptp(self.adjacency.data))

    @functools.cached_property
    def arcs(self) -> Sparse:
        """The adjacency in float32, with a mean weight of 1."""
        return with_unit_weights(self.adjacency)

    @functools.cached_property
    def reversed_arcs(self) -> Sparse:
        return self.arcs.T.tocsr() if self.directed else self.arcs

    @functools.cached_property
    def links(self) -> Sparse:
        """``arcs`` without direction: (A + Aᵀ)/2, with a mean weight of 1."""
        return with_unit_weights(self.arcs + self.reversed_arcs) if self.directed else self.arcs

    @functools.cached_property
    def relations(self) -> dict[str, Relation]:
        """By name: all direct links, the outgoing and incoming arcs if there are such, and the others."""
        relations: dict[str, Relation] = {LINKS: Arcs(self.links, self.links)}
        if self.directed:
            arcs = Arcs(self.arcs, self.reversed_arcs)
            relations |= {"outgoing": arcs, "incoming": arcs.transposed}
        return relations | dict(self.other_relations)

    def relation(self, name: str = MAIN) -> Relation:
        if name != MAIN:
            return self.relations[name]
        others = tuple(self.other_relations.values())
        return Sum(others) if others and not self.edge_count else self.relations[LINKS]

    @property
    def is_linked(self) -> bool:
        return bool(self.edge_count or self.other_relations)

    @functools.cached_property
    def approximate_adjacency(self) -> Sparse:
        """The direct links, and a bounded sample of the pairs in other relations, each with a mean of 1.

        It is symmetric unless the network is directed or has ``times``.
        """
        direct = bool(self.adjacency.nnz)
        others = [r for r in self.other_relations.values() if not (direct and isinstance(r, Arcs))]
        if not others:
            return self.adjacency
        most = min(_PAIRS_A_NODE * len(self), _MOST_PAIRS) // len(others)
        pairs = sum((with_unit_weights(relation.approximate(most)) for relation in others), self.arcs)
        return clean_adjacency(pairs, self.directed or self.times is not None)

    def find(self, ids: Iterable[Hashable]) -> Array:
        """The position of each id, or -1. A number finds the id that spells it, and the reverse."""
        wanted = _index_of(ids)
        found = self._index.get_indexer(wanted)
        if (missing := found < 0).any() and (spelt := self._index.astype(str)).is_unique:
            found[missing] = spelt.get_indexer(wanted[missing].map(str))
        return found

    def positions(self, ids: Iterable[Hashable]) -> Array:
        """The position of each id. An unknown id is an error."""
        wanted = _index_of(ids)
        found = self.find(wanted)
        if len(unknown := wanted[found < 0]):
            raise InputError(
                f"{len(unknown):,} of the ids are not in the network: {_some(unknown)}. "
                f"The network's ids look like {_some(self._first_ids())}."
            )
        return found

    def map_features(self, encode: Callable[[Features], Any]) -> Block:
        """The block whose rows are ``encode`` of those nodes' features."""
        return self.rows.map(lambda span: encode(self.features.take(slice(span.start, span.stop))))

    @property
    def feature_sample(self) -> Features:
        """The rows that an encoder may be fitted to."""
        return self.features

    def require_one_machine(self, what: str) -> None:
        if not self.on_one_machine:
            raise InputError(f"{what} runs on one machine. Read the network without {option('cluster')}.")

    def ids_at(self, nodes: Array) -> Array:
        ids: Array = self.ids[nodes]
        return ids

    def _first_ids(self) -> pd.Index:
        return self._index[:4]

    def describe(self, nodes: Array) -> pd.DataFrame:
        """The table's rows for some positions, indexed by id."""
        table = self.features.table
        return (
            pd.DataFrame(index=self._index[nodes])
            if table is None
            else table.iloc[nodes].set_axis(self._index[nodes])
        )

    def with_features(self, features: Any) -> "Network":
        """The same nodes and links with other features. Views of the links alone stay shared."""
        other = self._sibling()
        other.features, other.unmasked = Features.of(features, self._index), None
        return other

    def with_features_as(self, change: Callable[[Features], Features]) -> "Network":
        """With other features, which follow from each node's own."""
        return self.with_features(change(self.features))

    def with_mask(self, mask: Mask) -> "Network":
        """The network without some of its encoded features. The latest is kept, with its views."""
        if self.unmasked is not None or not mask:
            return self
        if self._masked is None or self._masked.mask != mask:
            masked, whole = self._sibling(), self._sibling()
            masked.mask, masked.unmasked, whole.cache = mask, whole, self.cache
            self._masked = masked
        return self._masked

    def with_linking(self, linking: Linking) -> "Network":
        """The network with its links taken in another way. It is kept, with its views."""

        def relinked() -> Network:
            other = copy.copy(self)
            for derived in ("arcs", "reversed_arcs", "links", "relations", "approximate_adjacency", "_bare"):
                vars(other).pop(derived, None)
            if linking.flattened:
                other.adjacency, other.other_relations = self.approximate_adjacency, {}
            other._raise_weights(linking.power)
            other.linking = linking
            return other

        return self if linking == self.linking else self.cache.get(linking, relinked)

    def _raise_weights(self, power: int) -> None:
        self.adjacency = raised(self.adjacency, power)

    def with_relations(self, names: Sequence[str]) -> "Network":
        """The network with just these other relations. One that it lacks links nobody."""
        if list(names) == list(self.other_relations):
            return self
        other, count = copy.copy(self), len(self)
        nobody = self.rows.map(lambda span: sp.csr_array((len(span), count), dtype=np.float32))
        other.other_relations = {name: self.other_relations.get(name, Arcs(nobody, nobody)) for name in names}
        for derived in ("relations", "approximate_adjacency", "_bare"):
            vars(other).pop(derived, None)
        return other

    def limited_to(self, only: Array | None) -> "Network":
        """The same network, with its views, and with another ``only``."""
        other = self._sibling()
        other.only, other.cache = only, self.cache
        return other

    def part(self, nodes: Array) -> "Network":
        """Some nodes, ascending, and the direct links among them, with the weights that the whole gives."""
        arcs = self.arcs[nodes][:, nodes]
        only = None if self.only is None else self.only[nodes]
        part = Network(arcs, self.features.take(nodes), self._index[nodes], self.directed, only=only)
        part.arcs, part.links = arcs, self.links[nodes][:, nodes] if self.directed else arcs
        part.linking = self.linking
        return part

    def grouped_by(self, column: str) -> "Network":
        """The same network, with its views, and with ``column`` as its ``group``."""
        other = self._sibling()
        other.group, other.cache = self.features.column_named(column), self.cache
        return other

    @property
    def bare(self) -> "Network":
        """The network without features. Keep views of the links on it, and feature subsets share them."""
        if self._bare is None and self.features:
            bare = copy.copy(self)
            bare.features, bare.unmasked, bare.arcs, bare.links = Features(), None, self.arcs, self.links
            self._bare = bare
        return self if self._bare is None else self._bare

    def _sibling(self) -> "Network":
        """A copy that shares the links and their views, and has no other views yet."""
        bare, other = self.bare, copy.copy(self)
        other._bare = bare
        return other


def _index_of(ids: Iterable[Hashable]) -> pd.Index:
    values: Any = ids if isinstance(ids, np.ndarray | pd.Index | pd.Series | range) else list(ids)
    index: pd.Index = pd.Index(values, tupleize_cols=False, copy=True)
    return index.to_flat_index()


def _as_index(ids: Iterable[Hashable] | None, count: int) -> pd.Index:
    index = _index_of(range(count) if ids is None else ids)
    if len(index) != count:
        raise InputError(f"There are {len(index):,} ids for {count:,} nodes.")
    if not index.is_unique:
        raise InputError(
            f"Ids must be unique, but these repeat: {_some(index[index.duplicated()].unique())}."
        )
    return index


def _as_mask(only: Any, count: int) -> Array:
    mask = np.array(only)
    if mask.shape != (count,) or not np.isin(mask, (0, 1)).all():
        raise InputError(
            f"only must hold True or False for each of the {count:,} nodes, not {mask.dtype} of shape "
            f"{mask.shape}. For a list of ids, pass numpy.isin(ids, chosen)."
        )
    return mask.astype(bool)


def _as_times(times: Any, adjacency: Sparse) -> Array:
    seconds = np.array(times, np.float64)
    if seconds.shape != adjacency.shape[:1] or not np.isfinite(seconds).all():
        raise InputError(f"times must hold a finite number for each of the {adjacency.shape[0]:,} nodes.")
    if adjacency.nnz:
        raise InputError(
            "With times, the adjacency must be empty, since a link would let a node see a later one. "
            "Pass the edges and time= to nodewise.read."
        )
    return seconds


def _some(ids: pd.Index) -> str:
    return ", ".join(map(repr, ids[:3].tolist())) + (", ..." if len(ids) > 3 else "")
