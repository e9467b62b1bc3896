"""A Parquet table, cut into batches of row groups that the workers read."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise, zip_longest
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.dataset as ds
from pyarrow.fs import FileType

from nodewise.cluster.storage import Location
from nodewise.cluster.workers import Workers
from nodewise.errors import InputError, option
from nodewise.io.object_stores import ObjectUrl
from nodewise.io.tables.from_arrow import from_arrow
from nodewise.io.tables.parquet import parquet_dataset
from nodewise.io.tables.read import without_empty_rows
from nodewise.io.tables.table import Table

ROWS_A_BATCH, _BYTES_A_BATCH = 8_000_000, 400e6


class _RowGroup(NamedTuple):
    path: str
    number: int
    partition: Any
    """What the names of its folders say."""
    rows: int
    size: int


@dataclass(frozen=True)
class Batch:
    number: int
    location: Location
    origin: str
    schema: Any
    groups: Sequence[_RowGroup]
    first_row: int
    is_last: bool

    def read(self, names: Sequence[str] | None = None) -> Table:
        form, system = ds.ParquetFileFormat(), self.location.system
        parts = [form.make_fragment(g.path, system, g.partition, row_groups=[g.number]) for g in self.groups]
        # A struct's fields are columns of their own.
        stored = [own for own in self.schema.names if any(f"{n}.".startswith(f"{own}.") for n in names or ())]
        try:
            with self.location.reached():
                arrow = ds.FileSystemDataset(parts, self.schema, form, system).to_table(
                    columns=names and stored, batch_size=ROWS_A_BATCH
                )
        except pa.ArrowException as error:
            raise _unreadable(self.origin, error) from None
        table = from_arrow(self.origin, arrow, range(self.first_row + 1, self.first_row + 1 + len(arrow)))
        return table.without(*(at for at, name in enumerate(table.names) if names and name not in names))


class ParquetTable:
    """A file, or a folder of them."""

    def __init__(self, source: Any, workers: Workers) -> None:
        if not isinstance(source, str | os.PathLike):
            raise InputError(
                f"A cluster reads Parquet files or folders, not {type(source).__name__}. Save it first."
            )
        self.location, self._workers = Location.of(source), workers
        self.origin = str(ObjectUrl.of(source) or Path(source).expanduser())
        if self.location.kind() == FileType.NotFound:
            raise InputError(f"{self.origin}: there is no such file or folder. Check the path.")
        try:
            with self.location.reached():
                self._dataset = parquet_dataset(self.location.path, self.location.system)
                groups = [
                    _RowGroup(file.path, one.id, file.partition_expression, one.num_rows, one.total_byte_size)
                    for file in self._dataset.get_fragments()
                    for one in file.row_groups
                    if one.num_rows
                ]
        except pa.ArrowException as error:
            raise _unreadable(self.origin, error) from None
        if not groups:
            raise InputError(f"{self.origin} holds no rows. Export it again.")
        self.rows = sum(group.rows for group in groups)
        self.batches = self._batched(groups)

    def head(self, rows: int) -> Table:
        try:
            with self.location.reached():
                arrow = self._dataset.head(rows, batch_size=rows, batch_readahead=1, fragment_readahead=1)
        except pa.ArrowException as error:
            raise _unreadable(self.origin, error) from None
        return without_empty_rows(from_arrow(self.origin, arrow))

    def start(self, name: str, function: Callable[[Batch], Any]) -> Callable[[], list[Any]]:
        """Set the workers to run a function on every batch. Calling the result waits for what it gave."""
        workers = self._workers
        shares = [self.batches[home :: len(workers)] for home in range(min(len(workers), len(self.batches)))]
        futures = [
            workers.submit(home, name, workers.sent(lambda share=share: [function(one) for one in share]))
            for home, share in enumerate(shares)
        ]
        return lambda: list(chain(*zip_longest(*workers.results(futures))))[: len(self.batches)]

    def _batched(self, groups: list[_RowGroup]) -> list[Batch]:
        loads = np.array([max(group.rows / ROWS_A_BATCH, group.size / _BYTES_A_BATCH) for group in groups])
        count = len(self._workers) * np.ceil(loads.sum() / len(self._workers))
        places = ((np.cumsum(loads) - loads / 2) * count / loads.sum()).astype(int)
        starts = [*np.flatnonzero(np.diff(places, prepend=-1)).tolist(), len(groups)]
        firsts, schema = np.cumsum([0, *(group.rows for group in groups)]).tolist(), self._dataset.schema
        return [
            Batch(
                at, self.location, self.origin, schema, groups[start:stop], firsts[start], stop == len(groups)
            )
            for at, (start, stop) in enumerate(pairwise(starts))
        ]


def _as_arrow(table: Table) -> Any:
    return pa.table(list(table.columns), list(table.names))


def joined(tables: Sequence[Table]) -> Table:
    """Some rows of each batch, as one table."""
    arrow = pa.concat_tables(map(_as_arrow, tables), promote_options="permissive")
    return Table(
        tables[0].origin,
        arrow.column_names,
        arrow.columns,
        np.concatenate([np.asarray(t.rows, np.int64) for t in tables]),
    )


def _unreadable(origin: str, error: Exception) -> InputError:
    text = str(error).strip(" .")
    cause = "it is another format, or damaged" if "magic bytes" in text else text[:300]
    return InputError(
        f"{origin} cannot be read as Parquet, which a cluster needs: {cause}. "
        f"Convert it, or leave out {option('cluster')}."
    )
