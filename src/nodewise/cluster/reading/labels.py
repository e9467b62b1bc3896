"""The labels are few, so the one-machine reader takes them: as a network of only the nodes concerned."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from nodewise.cluster.network import ClusterNetwork
from nodewise.cluster.storage import Location
from nodewise.data import GivenLabels
from nodewise.io import store
from nodewise.io.assemble.load import load
from nodewise.io.assemble.summary import label_facts
from nodewise.io.object_stores import ObjectUrl
from nodewise.io.options import Options
from nodewise.io.tables.cells import locate, take
from nodewise.io.tables.names import is_id_name
from nodewise.io.tables.read import as_path, read_table
from nodewise.io.tables.table import Table

_COLUMNS_SEARCHED = 8


def opened(source: Any, options: Options) -> Table | Path:
    """A sheet of labels, or the path of a labelling store."""
    if (url := ObjectUrl.of(source)) is not None:
        with tempfile.TemporaryDirectory() as folder:
            Location.of(source).download(copy := Path(folder, Path(url.key).name))
            table = read_table(copy, "labels", options)
        return replace(
            table, origin=str(url), notes=[note.replace(str(copy), str(url)) for note in table.notes]
        )
    if (path := as_path(source)) and store.is_store(path):
        return path
    return read_table(source, "labels", options)


def read_labels(
    network: ClusterNetwork,
    labelled: Table,
    column: int,
    sources: Sequence[Table | Path],
    tests: Sequence[Table | Path],
    options: Options,
) -> tuple[GivenLabels, GivenLabels | None, dict[str, Any], list[str]]:
    """The labels, those to test on, the facts and the notes. ``labelled`` are rows of the node table."""
    named = [network.find(ids) for source in (*sources, *tests) for ids in _possible_ids(source)]
    others = network.id_text(np.setdiff1d(np.concatenate([np.arange(min(4, len(network))), *named]), [-1]))
    own = labelled.text(column)
    ids = pa.concat_arrays([own, others.filter(locate(others, own) < 0)])
    rows = np.r_[np.arange(len(own)), np.full(len(ids) - len(own), -1)]
    columns = [take(cells, rows) for cells in labelled.columns]
    columns[column] = ids.cast(pa.int64()) if network.integer_ids else ids
    table = replace(labelled, columns=columns, rows=np.r_[labelled.rows, 0][rows], notes=[])
    about_labels = ("targets", "unlabelled", "as_classes", "as_numbers", "multi_label", "encoding", "decimal")
    options = Options(id=table.names[column], **{name: getattr(options, name) for name in about_labels})
    alone, labels = load(None, table, sources, [], options, test_sources=tests, own_columns_only=True)
    facts = alone.reading.facts
    # The workers have counted the node table's repeated rows.
    notes = [note for note in facts["notes"] if not note.startswith(f"{table.origin}: merged")]
    return (
        labels,
        alone.reading.test_labels,
        {name: facts[name] for name in (*label_facts(GivenLabels(), "classes"), "encodings")},
        notes,
    )


def _possible_ids(source: Table | Path) -> list[list[str]]:
    if isinstance(source, Path):
        return [list(store.read_labels(source))]
    header = source.decided(True).names
    columns = (at for at, name in enumerate(header) if at < _COLUMNS_SEARCHED or is_id_name(name))
    return [source.text(at).drop_null().to_pylist() for at in columns]
