"""Moving rows of Parquet files to the partition that owns their node, by way of a shared folder.

A node's key is a 64-bit hash of its id. The key decides its partition, and its place within it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from nodewise.compute.types import Array
from nodewise.data.arrow import Cells
from nodewise.errors import InputError, option
from nodewise.io.tables.cells import keys_of

KEY, ID = "nodewise key", "nodewise id"


class Piece(NamedTuple):
    """One row group of a Parquet file."""

    path: str
    group: int
    first_row: int
    rows: int
    size: int

    def read(self, columns: Sequence[str] | None = None) -> Any:
        try:
            with pq.ParquetFile(self.path) as file:
                return file.read_row_group(self.group, columns, use_threads=False)
        except FileNotFoundError:
            raise InputError(
                f"A worker cannot find {self.path}. Put the input where every worker sees it."
            ) from None

    def place(self, row: int) -> str:
        return f"{self.path}, row {self.first_row + row + 1}"


def pieces_of(source: Any) -> list[Piece]:
    """The row groups of a Parquet file, or of the Parquet files in a folder."""
    if not isinstance(source, str | Path):
        raise InputError(
            f"A cluster reads Parquet files or folders, not {type(source).__name__}. Save it first."
        )
    root = Path(source).expanduser().resolve(strict=True)
    visible = (
        p for p in root.rglob("*") if p.is_file() and not any(n[0] in "._" for n in p.relative_to(root).parts)
    )
    pieces, columns = [], None
    for path in sorted(visible) if root.is_dir() else [root]:
        try:
            metadata = pq.read_metadata(path)
        except pa.ArrowException:
            raise InputError(
                f"{path} is not Parquet, which a cluster needs. Convert it, or drop {option('cluster')}."
            ) from None
        names = metadata.schema.to_arrow_schema().names
        if names != (columns := columns or names):
            raise InputError(f"{path} has other columns than the files before it: {', '.join(names[:8])}.")
        first = 0
        for at, group in enumerate(map(metadata.row_group, range(metadata.num_row_groups))):
            pieces.append(Piece(str(path), at, first, group.num_rows, group.total_byte_size))
            first += group.num_rows
    if not any(piece.rows for piece in pieces):
        raise InputError(f"{source} holds no rows. Export it again.")
    return [piece for piece in pieces if piece.rows]


def hashed(ids: Cells) -> Array:
    keys: Array = pd.util.hash_array(keys_of(ids).to_numpy(zero_copy_only=False), categorize=False)
    return keys


@dataclass(frozen=True)
class Buckets:
    """Files in a shared folder, one for each kind of row, partition and piece."""

    folder: Path
    count: int

    def owners(self, keys: Array) -> Array:
        return (keys % np.uint64(self.count)).astype(np.intp)

    def deal(self, kind: str, piece: int, table: Any) -> None:
        """Write each row to the bucket of its key. Doing it again after a crash does no harm."""
        owners = self.owners(table[KEY].to_numpy())
        ends = np.cumsum(np.bincount(owners, minlength=self.count))
        for partition, rows in enumerate(np.split(np.argsort(owners, kind="stable"), ends[:-1])):
            self.write(f"{kind}-{partition}-{piece:06}", table.take(rows))

    def write(self, name: str, table: Any) -> None:
        if not self.folder.is_dir():
            raise InputError(
                f"A worker cannot find {self.folder}. The output must be where every worker sees it."
            )
        unfinished = self.folder / f".{name}"
        with pa.ipc.new_file(str(unfinished), table.schema) as file:
            file.write_table(table)
        unfinished.replace(self.folder / name)

    def gather(self, kind: str, partition: int) -> Any:
        paths = sorted(self.folder.glob(f"{kind}-{partition}-*"))
        tables = [pa.ipc.open_file(pa.OSFile(str(path))).read_all() for path in paths]
        return pa.concat_tables(tables, promote_options="permissive")

    def keys(self, partition: int) -> Array:
        """The partition's keys in node order, which is ascending."""
        keys: Array = self.gather("index", partition)[KEY].to_numpy()
        return keys
