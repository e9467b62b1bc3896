"""Parquet: one file, or a folder of parts as Spark, Dask, DuckDB and polars write it."""

from pathlib import Path
from typing import Any

import pyarrow as pa

from nodewise.compute.rows.threads import in_parallel
from nodewise.errors import InputError
from nodewise.io.files import check_size, read_bytes, reading_as
from nodewise.io.tables.from_arrow import from_arrow
from nodewise.io.tables.table import Table


def read_parquet(path: Path) -> Table:
    import pyarrow.parquet as pq

    with reading_as(path, "Parquet"):
        if not path.is_dir():
            file = pq.ParquetFile(pa.BufferReader(read_bytes(path)))
            check_size(path, _unpacked_size(file.metadata))
            return from_arrow(str(path), file.read())
        if not any(path.rglob("*.parq*")) and not any(path.rglob("*.pq")):
            raise InputError(f"{path} is a folder without Parquet files. Name a file in it.")
        parts = parquet_dataset(str(path))
        check_size(path, sum(_unpacked_size(part.metadata) for part in parts.get_fragments()))
        return from_arrow(str(path), parts.to_table())


def parquet_dataset(path: str, file_system: Any = None) -> Any:
    """A Parquet file or a folder of them. Folders such as ``year=2024`` give a column."""
    import pyarrow.dataset as ds

    found = ds.dataset(path, format="parquet", filesystem=file_system)
    if found.filesystem.get_file_info(f"{path}/_delta_log").type == pa.fs.FileType.Directory:
        raise InputError(
            f"{path} is a Delta table, whose files also hold rows that were changed or deleted since. "
            "Write its present rows as plain Parquet."
        )
    # Arrow goes by the first file, where a column may be missing, or empty and so of any type.
    types: dict[str, list[Any]] = {}
    for schema in in_parallel(lambda part: part.physical_schema, list(found.get_fragments())):
        for field in schema:
            types.setdefault(field.name, []).append(field.type)
    fields = {name: _common_type(list(dict.fromkeys(kinds))) for name, kinds in types.items()}
    # A folder's value is text like a CSV cell, so that 007 stays 007, unless the files have the column too.
    folders = (folder for file in found.files for folder in file.removeprefix(path).split("/")[:-1])
    keys = [folder.partition("=")[0] for folder in folders if "=" in folder]
    partitions = {key: getattr(kind := fields.get(key, pa.string()), "value_type", kind) for key in keys}
    partitioning = ds.partitioning(pa.schema(partitions), flavor="hive")
    schema = pa.schema(fields | partitions)
    return ds.dataset(path, schema, "parquet", file_system, partitioning)


def _common_type(kinds: list[Any]) -> Any:
    try:
        return pa.unify_schemas(
            [pa.schema({"": kind}) for kind in kinds], promote_options="permissive"
        ).types[0]
    except pa.ArrowException:
        return pa.string()


def _unpacked_size(metadata: Any) -> int:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    return sum(max(group.total_byte_size, group.num_rows * group.num_columns) for group in groups)
