"""Result tables to files. Text stays text, and nothing that a person made is replaced."""

import gzip
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.rows.threads import in_parallel
from nodewise.data import Network
from nodewise.data.arrow import Cells
from nodewise.errors import InputError, option
from nodewise.io import store
from nodewise.io.assemble.label_columns import is_result
from nodewise.io.databases.address import Address
from nodewise.io.formats import GRAPH_OUTPUTS, TABLE_OUTPUTS
from nodewise.io.options import Options
from nodewise.io.tables.cells import FORMULA_START, cells_of, is_text, spell_for_output
from nodewise.io.tables.names import fold
from nodewise.io.tables.read import read_table
from nodewise.io.tables.table import Table
from nodewise.io.write.atomic import atomic_path
from nodewise.io.write.confirmations import is_number_result, was_edited, with_certainty_reserved
from nodewise.io.write.databases import check_table, write_table
from nodewise.io.write.workbook import check_room, write_workbook
from nodewise.progress import track

_ROWS_AT_ONCE = 20_000
_CHANCE = re.compile(r"p_.+|confidence(_\d)?|doubt")


def write_result(
    frame: pd.DataFrame, path: str | os.PathLike[str], network: Network | None = None, name: str = "label"
) -> None:
    """Write a table in the format of the path's extension; ``-`` is CSV on standard output.

    GEXF and GraphML hold the ``network``, with the table as attributes that start with ``name``.
    """
    frame = with_certainty_reserved(frame)
    if os.fspath(path) == "-":
        sys.stdout.flush()
        sys.stdout.buffer.writelines(_delimited(frame, ","))
        sys.stdout.buffer.flush()
        return
    if (address := Address.of(path)) is not None:
        write_table(frame, address, _holds_work)
        return
    path = Path(path).expanduser()
    graphs = (
        network is not None and "id" in frame and any(n in frame for n in ("label", "value", "embedding_0"))
    )
    inputs = () if network is None or network.reading is None else network.reading.inputs
    extension = check_output(path, inputs, TABLE_OUTPUTS + GRAPH_OUTPUTS * graphs)
    with atomic_path(path) as temporary:
        if network is not None and extension in GRAPH_OUTPUTS:
            from nodewise.io.write.graphs.files import write_graph

            write_graph(network, frame, name, temporary, extension.removeprefix("."))
        elif extension == ".xlsx":
            check_room(path, *frame.shape)
            write_workbook(frame, temporary)
        elif extension == ".parquet":
            import pyarrow.parquet as pq

            pq.write_table(
                pa.table([cells_of(v) for _, v in frame.items()], [str(c) for c in frame]), temporary
            )
        else:
            parts = list(_delimited(frame, "\t" if ".tsv" in extension else ","))
            with gzip.open(temporary, "wb", 6) if extension.endswith(".gz") else temporary.open("wb") as file:
                # Excel needs a byte-order mark to show accents; without accents it only troubles programs.
                file.write(b"" if all(part.isascii() for part in parts) else "\ufeff".encode())
                file.writelines(parts)


def check_destination(destination: str | os.PathLike[str], inputs: Iterable[Path]) -> None:
    """Refuse a file or a database's table that a result cannot be written to."""
    if (address := Address.of(destination)) is not None:
        check_table(address, _holds_work)
    else:
        check_output(Path(destination), inputs)


def check_output(
    path: Path, inputs: Iterable[Path], extensions: tuple[str, ...] = TABLE_OUTPUTS + GRAPH_OUTPUTS
) -> str:
    """The path's extension, if it is safe to write there."""
    if re.match(r"\w\w+(\+\w+)?:/", path.as_posix()):  # a URL is not repeated, since it may hold a password
        raise InputError(f"This output must be a file whose name ends in {', '.join(extensions)}, not a URL.")
    if path.exists():
        if any(
            other.exists() and (path.samefile(other) or other in path.resolve().parents) for other in inputs
        ):
            raise InputError(
                f"{path} is one of the input files, and is left as it is. Choose another name for the output."
            )
        if store.is_store(path):
            raise InputError(
                f"{path} is a labelling store, and is left as it is. Choose another name for the output."
            )
    extension = next((known for known in extensions if path.name.lower().endswith(known)), None)
    if extension is None:
        raise InputError(f"{path}: the name of this output must end in {', '.join(extensions)}.")
    if path.is_dir() or not path.resolve().parent.is_dir():
        cause = "is a folder" if path.is_dir() else "is in a folder that does not exist"
        raise InputError(f"{path} {cause}. Name a file in an existing folder.")
    if not os.access(path if path.exists() else path.resolve().parent, os.W_OK):
        raise InputError(f"{path}: you may not write there. Choose another place for the output.")
    if extension in TABLE_OUTPUTS and path.is_file() and _is_filled_sheet(path):
        raise InputError(
            f"{path} holds labels that someone filled in or confirmed, and is left as it is. "
            f"Choose another name for the output, and pass this file with {option('labels')} to use them."
        )
    return extension


def _is_filled_sheet(path: Path) -> bool:
    try:
        table = read_table(path, "labels", Options()).decided(True)
    except InputError:  # a sheet that was damaged in the filling in is still someone's work
        with path.open("rb") as file:
            return bool(re.search(rb"label|value\W+source", file.read(4096).replace(b"\0", b"").lower()))
    return _holds_work(table)


def _holds_work(table: Table) -> bool:
    folded = [fold(name) for name in table.names]
    if is_number_result(table):
        return was_edited(table)
    if "label" not in folded or {"likelier", "doubt"} <= set(folded):
        return False
    if is_result(table):
        return was_edited(table)
    return bool(table.text(folded.index("label")).null_count < len(table))


def _delimited(frame: pd.DataFrame, separator: str) -> Iterator[bytes]:
    yield (
        separator.join(_fields(pa.array(map(str, frame.columns), pa.string()), separator).to_pylist()) + "\n"
    ).encode()
    # Seven digits are enough for a probability.
    chances = [
        name for name, kind in frame.dtypes.items() if kind == np.float64 and _CHANCE.fullmatch(str(name))
    ]

    def text_from(start: int) -> bytes:
        part = frame.iloc[start : start + _ROWS_AT_ONCE].astype(dict.fromkeys(chances, np.float32))
        lines = pc.binary_join_element_wise(
            *(_fields(cells_of(values), separator) for _, values in part.items()), separator
        )
        joined = pc.binary_join(pa.ListArray.from_arrays([0, len(lines)], lines), "\n")[0]
        return b"%b\n" % joined.as_buffer().to_pybytes()

    starts = range(0, len(frame), _ROWS_AT_ONCE)
    yield from track(in_parallel(text_from, starts), "Writing", len(starts))


def _fields(cells: Cells, separator: str) -> Cells:
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells.cast(pa.string()).fill_null("")
    text = (
        cells.cast(pa.string())
        if is_text(cells)
        else pa.array(map(spell_for_output, cells.to_pylist()), pa.string())
    )
    text = text.fill_null("")
    formula = pc.match_substring_regex(text, f"^ *{FORMULA_START}")
    if pc.any(formula).as_py():
        formula = pc.and_not(formula, pc.match_substring_regex(text, r"^-\d+(\.\d+)?$"))
        text = pc.if_else(formula, pc.binary_join_element_wise("'", text, ""), text)
    # Semicolons and tabs are quoted too, since a spreadsheet may split at them and find a formula behind.
    special = pc.match_substring_regex(text, r'[",;\t\r\n]|^[#%`/]')
    if pc.any(special).as_py():
        text = pc.if_else(
            special, pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', ""), text
        )
    return text
