"""Where a cluster's results may go."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pyarrow.fs import FileType

from nodewise.cluster.storage import Location
from nodewise.errors import InputError

_PART = re.compile(r"prediction-\d+\.parquet")


def part_name(part: int) -> str:
    return f"prediction-{part:05}.parquet"


def check_folder(folder: Location, inputs: Iterable[Location]) -> None:
    """Only a new folder, or one that holds nothing but an earlier run's parts, may be written."""
    if folder.name.suffix.lower() not in ("", ".parquet") or folder.name.name in ("", "-"):
        raise InputError(
            f"{folder}: a cluster writes a folder of Parquet files. Name it NAME or NAME.parquet."
        )
    if folder.store is None and folder.parent.kind() != FileType.Directory:
        raise InputError(f"{folder} is in a folder that does not exist.")
    _refuse_input(folder, inputs)
    if folder.kind() == FileType.File or not all(map(_PART.fullmatch, names := folder.contents())):
        raise InputError(
            f"{folder} holds something else than predictions, and is left as it is. Choose another name."
        )
    if folder.store is not None and set(names) - {part_name(0)}:
        raise InputError(f"{folder} holds several parts, which a store cannot replace at once. Delete them.")


def check_file(file: Location, inputs: Iterable[Location]) -> None:
    """For one table in an object store."""
    _refuse_input(file, inputs)
    if file.name.suffix.lower() not in (".csv", ".tsv", ".xlsx", ".parquet"):
        raise InputError(f"{file}: name a file that ends in .csv, .tsv, .xlsx or .parquet.")


@contextmanager
def uploaded(destination: Location) -> Iterator[Path]:
    """A file to write on this machine. If all goes well, it then becomes one object, at once."""
    with tempfile.TemporaryDirectory(prefix="nodewise-") as staging:
        yield (file := Path(staging, destination.name.name))
        destination.upload(file)


def _refuse_input(output: Location, inputs: Iterable[Location]) -> None:
    if any(output.is_within(given) for given in inputs):
        raise InputError(
            f"{output} is part of the input, and is left as it is. Choose another name for the output."
        )
