"""Files and other libraries' objects to a network and its labels."""

import inspect
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse as sp

from nodewise.data import GivenLabels, Network
from nodewise.data.targets.kinds import any_target
from nodewise.errors import InputError, option
from nodewise.io.assemble.load import load
from nodewise.io.databases.address import Address, is_url
from nodewise.io.object_stores import ObjectUrl
from nodewise.io.options import Options, keyword_of
from nodewise.io.reduce.recipe import Recipe
from nodewise.io.tables.cells import cells_of, spell
from nodewise.text import DEFAULT_MODEL
from nodewise.text.model import TextModel, TextModelLike
from nodewise.validation.screening.leaks import find_leaks

Conditions = str | Sequence[str] | Mapping[str, Any] | None
_FILE_NAME = re.compile(r"(?i).*\.(csv|tsv|txt|xls[xb]?|ods|parquet|clu|db|sqlite3?|duckdb)(\.gz|#.*)?")


def read(
    graph: Any,
    nodes: Any = None,
    target: str | Sequence[str] | None = None,
    *,
    labels: Any = None,
    test: Any = None,
    features: Any = None,
    id: str | None = None,
    ignore: str | Sequence[str] | None = None,
    roles: Mapping[str, str] | str | Sequence[str] | None = None,
    text_model: TextModelLike = None,
    unlabelled: Any = None,
    as_classes: bool = False,
    as_numbers: bool = False,
    multi_label: bool = False,
    only: Conditions = None,
    group: str | None = None,
    directed: bool | None = None,
    weight: str | None = None,
    source_column: str | None = None,
    target_column: str | None = None,
    bipartite: str | None = None,
    edges_where: Conditions = None,
    header: bool | None = None,
    format: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    day_first: bool | None = None,
    table: str | None = None,
    key: str | Sequence[str] | Mapping[str, str] | None = None,
    time: str | Sequence[str] | None = None,
    cluster: Any = None,
    scratch: Any = None,
) -> tuple[Network, GivenLabels]:
    """Read a network and its labels. ``print(network.reading)`` shows what was understood.

    Each label is a class, a list of tags or, if the values are a measurement, a float.

    Args:
        graph: a path; a pandas or polars frame or a list of edges; a NetworkX or igraph graph; a SciPy
            matrix; PyTorch Geometric ``Data``; or libpysal weights. Without links, the node table itself.
            Or several tables: a folder, a workbook, a dict of frames, a database file or a PostgreSQL URL.
        nodes: a path or frame with one row a node, matched by id.
        target: the node column that holds the labels. It is never guessed. Several columns give tags.
        labels: label files, stores, frames or dicts from id to label; one or a list. Or a list or set
            of ids, which are the positive examples.
        test: like ``labels``, to score against. They are left out of the labels, even if the target column
            has them, and are at ``network.reading.test_labels``.
        features: more features: JSON or a dict from id to tokens, a matrix, or a table; one or a list.
        id: the node table's id column. By default, the one that holds the edges' ends.
        ignore: columns, or whole tables, that are not to be used.
        roles: what some columns are to be read as, as in ``{"zip": "category"}``: number, category, text,
            tokens, date, or link for one whose shared values join rows.
        text_model: also read text columns, in any table, by their meaning: ``True``, the name of a
            sentence model on the Hugging Face Hub, or a folder that holds one. Needs ``nodewise[text]``.
        unlabelled: values that mean "no label", besides an empty cell.
        as_classes: take every value of the target as a class, even if the values look like a measurement or
            like tags, or differ only in case.
        as_numbers: take the values of the target as amounts, even if they look like classes.
        multi_label: the labels are tags, so that a node may have several, in one cell or in repeated rows.
        only: the nodes to predict and suggest: ``{"column": value}``, or conditions such as
            ``"type=account"`` and ``"age>=18"``.
        group: the node column that says which nodes belong together, such as a household or a site.
            Validation then hides whole groups.
        directed: whether edges have a direction. By default, only if the format says so.
        weight: the edge column of weights, or ``"none"``. By default, one that is named as a weight.
        source_column: the edge list's column of sources.
        target_column: the edge list's column of targets.
        bipartite: where the two ends are different kinds of thing, each with ids of its own, the edge
            list's column whose nodes are to be predicted; or ``"none"`` if they are one kind.
        edges_where: like ``only``: the edges to keep.
        header: whether the edge list's first row holds column names.
        format: the graph file's format, where its extension does not tell.
        encoding: the text files' encoding, if not UTF-8, UTF-16 or cp1252.
        decimal: ``"."`` or ``","``, where numbers such as 1,234 leave it open.
        day_first: whether 01/02/2024 is in February, where the other dates leave it open.
        table: of several tables, the one to predict; or a column, to predict its distinct values.
            ``target="TABLE.COLUMN"`` implies it.
        key: foreign keys that were not found, as ``"TABLE.COLUMN=TABLE"``. ``=none`` denies one.
        time: the columns that date rows, as ``"TABLE.COLUMN"``. A row then sees only earlier ones.
        cluster: a Dask client. ``graph`` and ``nodes`` are then Parquet files or folders, perhaps in an
            object store, and the network stays on the workers.
        scratch: with a cluster, a folder or URL for temporary files that all workers see; by default
            this folder.
    """
    text_model = _model_name(text_model)
    return read_with(None, **locals())


def read_with(recipe: Recipe | None, graph: Any, nodes: Any, **given: Any) -> tuple[Network, GivenLabels]:
    """``read``; with a ``recipe``, other tables are reduced as in the reading that made it."""
    arguments = inspect.signature(read).bind(graph, nodes, **given)
    arguments.apply_defaults()
    keywords = arguments.arguments
    options, sources, features = _options(keywords), _label_sources(keywords["labels"]), keywords["features"]
    if any(isinstance(source, GivenLabels) and source.as_classes for source in sources):
        options = replace(options, as_classes=True)
    tests = _label_sources(keywords["test"])
    if (cluster := keywords["cluster"]) is not None:
        _refuse_on_cluster(cluster, graph, nodes, features, options, recipe)
        from nodewise.cluster.connection import connect

        with connect(cluster):
            from nodewise.cluster.reading.read import read_on_cluster

            network, labels = read_on_cluster(
                cluster, graph, nodes, sources, tests, options, keywords["scratch"]
            )
    else:
        network, labels = load(
            graph, nodes, sources, _several(features), options, test_sources=tests, recipe=recipe
        )
    # A matrix may be most of the memory, and has no tables to reduce.
    again = None if sp.issparse(graph) or cluster is not None else (graph, nodes, given)
    network.reading = replace(network.reading, asked=options, sources=again)
    labels.as_numbers |= options.as_numbers
    if sources and all(isinstance(source, GivenLabels) and source.only_positives for source in sources):
        labels.only_positives = True
    _report_leaks(network, labels if recipe is None else GivenLabels())
    pa.default_memory_pool().release_unused()  # Arrow would keep it, and the fit cannot use it
    return network, labels


def _report_leaks(network: Network, labels: GivenLabels) -> None:
    """Add to the reading what every command will find."""
    facts = network.reading.facts
    facts |= {"likely_leaks": [], "warnings": []}
    if labels and network.features:
        leaks = find_leaks(network, any_target(network, labels))
        facts |= {"likely_leaks": leaks.likely, "warnings": leaks.warnings}
        for found in leaks.unused:
            if not found.what and found.column in facts["columns"]:
                facts["columns"][found.column] = f"ignored (filled only where {labels.name} is)"


def _refuse_on_cluster(
    client: Any, graph: Any, nodes: Any, features: Any, options: Options, recipe: Recipe | None
) -> None:
    if not hasattr(client, "submit"):
        raise InputError(
            "cluster must be a dask.distributed.Client, which stays open while the network is used."
        )
    if _several(features):
        raise InputError(f"{option('features')} runs on one machine. Join them to the node table first.")
    if options.text_model:
        raise InputError(f"{option('text_model')} runs on one machine. Leave out {option('cluster')}.")
    if any(not ObjectUrl.of(source) and Address.of(source) for source in (graph, nodes)):
        raise InputError(f"A database is read on one machine. Leave out {option('cluster')}.")
    if options.table or options.key or options.time or any(r.lower().endswith("link") for r in options.roles):
        raise InputError(
            f"{option('table')}, {option('key')}, {option('time')} and link columns run on one machine. "
            f"Leave out {option('cluster')}."
        )
    if recipe is not None and recipe.plan:
        raise InputError(
            "The model uses aggregates of other tables, of the edges' columns or of shared values, which are "
            f"made on one machine. Leave out {option('cluster')}, or fit again without those columns."
        )


def _model_name(choice: Any) -> Any:
    if isinstance(choice, bool):
        return DEFAULT_MODEL if choice else None
    return choice.name if isinstance(choice, TextModel) else choice


def _label_sources(labels: Any) -> list[Any]:
    """A collection of plain values is one source, a list of ids, unless they all name files."""
    collected = isinstance(labels, list | tuple | set | frozenset | range | np.ndarray | pd.Index)
    if not collected:
        return _several(labels)
    items = sorted(labels, key=str) if isinstance(labels, set | frozenset) else list(labels)
    are_plain = all(isinstance(item, str | int | float | np.generic) for item in items)
    if not are_plain or all(map(_names_a_file, items)):
        return items
    return [pa.table({"id": cells_of(items)})]


def _names_a_file(item: Any) -> bool:
    if not isinstance(item, str) or not item:
        return False
    if stored := ObjectUrl.of(item):
        return bool(_FILE_NAME.fullmatch(stored.key))
    if is_url(item):
        return item.lstrip().lower().startswith(("postgres", "sqlite", "duckdb"))  # other URLs may be ids
    try:
        return bool(_FILE_NAME.fullmatch(item)) or Path(item).expanduser().exists()
    except (OSError, RuntimeError):  # too long for a path, or ~ before a name that is no user's
        return False


def _several(given: Any) -> list[Any]:
    return (
        [] if given is None else list(given) if isinstance(given, list | tuple | set | pd.Index) else [given]
    )


def _options(keywords: Mapping[str, Any]) -> Options:
    """``read``'s keywords as text, whatever types the caller holds them in."""
    values: dict[str, Any] = {}
    for field in fields(Options):
        name, given, kind = field.name, keywords[keyword_of(field)], field.metadata["kind"]
        values[name] = given if kind == "switch" else _texts(given) if kind == "texts" else _one(name, given)
    if values["decimal"] not in (None, ".", ","):
        raise InputError(f"decimal must be '.' or ',', not {values['decimal']!r}.")
    values["targets"] = tuple(dict.fromkeys(values["targets"]))
    return Options(**values)


def _one(keyword: str, given: Any) -> str | None:
    texts = list(dict.fromkeys(_texts(given)))
    if len(texts) > 1:
        raise InputError(
            f"{option(keyword)} takes one value, but got {' and '.join(map(repr, texts))}. Keep one."
        )
    return texts[0] if texts else None


def _texts(given: Any) -> tuple[str, ...]:
    if isinstance(given, Mapping):
        return tuple(f"{column} = {value}" for column, values in given.items() for value in _texts(values))
    return tuple(spell(value) or "" for value in _several(given))
