"""The network: ids, links and what is known about each node."""

import functools
import html
import threading
from collections.abc import Callable, Hashable, Iterable
from typing import Any, Concatenate, ParamSpec, TypeVar

import numpy as np
import pandas as pd

from nodewise.compute.rows.partitions import LocalRows, Rows
from nodewise.compute.types import Array, Sparse
from nodewise.data.adjacency import clean_adjacency, with_unit_weights
from nodewise.data.features import Features
from nodewise.errors import InputError

Options = ParamSpec("Options")
Result = TypeVar("Result")
Owner = TypeVar("Owner")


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
        reading: what was understood of the input; ``nodewise.read`` supplies it.
    """

    on_one_machine = True

    def __init__(
        self,
        adjacency: Any,
        features: Any = None,
        ids: Iterable[Hashable] | None = None,
        directed: bool = False,
        *,
        only: Array | None = None,
        group: str | None = None,
        reading: Any = None,
    ) -> None:
        if isinstance(adjacency, pd.DataFrame) and set(adjacency.index) == set(adjacency.columns):
            ids = adjacency.index if ids is None else ids
            adjacency = adjacency[adjacency.index]
        self.adjacency: Sparse = clean_adjacency(adjacency, directed)
        self._index = _as_index(ids, len(self))
        self._set_up(LocalRows(len(self)), directed, Features.of(features, self._index), only, group, reading)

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
        self.only = None if only is None else _as_mask(only, rows.count)
        self.group = None if group is None else features.column_named(group)

    def __len__(self) -> int:
        return int(self.adjacency.shape[0])

    def __repr__(self) -> str:
        links = f"{self.edge_count:,} {'arcs' if self.directed else 'edges'}"
        return f"Network({len(self):,} nodes, {links}, {self.features})"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self.reading or self))}</pre>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_views"}

    @functools.cached_property
    def ids(self) -> Array:
        """The ids, in node order."""
        ids = self._index.to_numpy(copy=True)
        ids.flags.writeable = False
        return ids

    @property
    def edge_count(self) -> int:
        return int(self.adjacency.nnz if self.directed else self.adjacency.nnz // 2)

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
        other = object.__new__(Network)
        vars(other).update(self.__getstate__(), features=Features.of(features, self._index))
        vars(other)["_bare"] = self.bare
        return other

    @property
    def bare(self) -> "Network":
        """The network without features. Keep views of the links on it, and feature subsets share them."""
        if not self.features and "_bare" not in vars(self):
            return self
        if "_bare" not in vars(self):
            bare = object.__new__(Network)
            vars(bare).update(self.__getstate__(), features=Features(), arcs=self.arcs, links=self.links)
            vars(self).setdefault("_bare", bare)
        return vars(self)["_bare"]  # type: ignore[no-any-return]


def per_network(
    function: Callable[Concatenate[Owner, Options], Result],
) -> Callable[Concatenate[Owner, Options], Result]:
    """Compute a view once for each network and set of arguments. Callers must not change the result."""

    @functools.wraps(function)
    def remembered(network: Owner, /, *args: Options.args, **options: Options.kwargs) -> Result:
        key = (remembered, args, tuple(options.items()))
        lock, box = vars(network).setdefault("_views", {}).setdefault(key, (threading.RLock(), []))
        with lock:
            if not box:
                box.append(function(network, *args, **options))
        return box[0]  # type: ignore[no-any-return]

    return remembered


def is_remembered(view: Callable[..., Any], network: Network) -> bool:
    return bool(vars(network).get("_views", {}).get((view, (), ()), (None, []))[1])


def remember(view: Callable[[Any], Result], network: Network, value: Result) -> None:
    """Supply a view that was computed in another way."""
    vars(network).setdefault("_views", {})[view, (), ()] = (threading.RLock(), [value])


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


def _some(ids: pd.Index) -> str:
    return ", ".join(map(repr, ids[:3].tolist())) + (", ..." if len(ids) > 3 else "")
