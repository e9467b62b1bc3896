"""A table with one row a node, written by the workers as a folder of Parquet files."""

import re
import shutil
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from nodewise.cluster.shuffle import ID
from nodewise.compute.types import Block
from nodewise.errors import InputError

if TYPE_CHECKING:
    from nodewise.cluster.network import ClusterNetwork

_PART = re.compile(r"prediction-\d+\.parquet")


def check_folder(folder: Path, inputs: Iterable[Path]) -> None:
    """Only a new folder, or one that holds nothing but an earlier run's parts, may be written."""
    if folder.suffix.lower() not in ("", ".parquet") or str(folder) == "-":
        raise InputError(
            f"{folder}: a cluster writes a folder of Parquet files. Name it NAME or NAME.parquet."
        )
    if not folder.resolve().parent.is_dir():
        raise InputError(f"{folder} is in a folder that does not exist.")
    if any(folder.resolve().is_relative_to(given) for given in inputs):
        raise InputError(
            f"{folder} is part of the input, and is left as it is. Choose another name for the output."
        )
    if folder.exists() and not (folder.is_dir() and all(_PART.fullmatch(p.name) for p in folder.iterdir())):
        raise InputError(
            f"{folder} holds something else than predictions, and is left as it is. Choose another name."
        )


def write_folder(
    network: "ClusterNetwork", folder: Path, table: Callable[..., pd.DataFrame], *blocks: Block
) -> None:
    """Write ``table(ids, *parts)`` for each partition. The folder appears whole or not at all."""
    check_folder(folder, network.reading.inputs)
    folder, buckets = folder.resolve(), network.buckets
    with tempfile.TemporaryDirectory(prefix=".nodewise-", dir=folder.parent) as staging:
        parts = Path(staging) / "new"
        parts.mkdir()

        def write(partition: int, *values: Any) -> None:
            frame = table(buckets.gather("index", partition)[ID].to_pandas(), *values)
            frame.to_parquet(parts / f"prediction-{partition:05}.parquet", index=False)

        network.rows.each(write, *blocks)
        if folder.exists():
            shutil.copymode(folder, parts)
            folder.rename(Path(staging) / "old")
        parts.rename(folder)
