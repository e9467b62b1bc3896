"""Labels from the target column, label sheets and stores, merged into one class a node."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data import GivenLabels, Origin
from nodewise.data.arrow import Cells, mask_of, whole
from nodewise.data.spelling import MISSING
from nodewise.data.targets.class_rules import ONE_LABEL, as_class_codes
from nodewise.errors import InputError, option
from nodewise.io import store
from nodewise.io.assemble.node_table import Keyed
from nodewise.io.options import Options
from nodewise.io.tables.cells import counted, examples, is_list, is_text, locate, take
from nodewise.io.tables.names import fold, is_place, match_column
from nodewise.io.tables.table import Table

_NAMED_AS_CLASSES = re.compile(r"class|label|categor|cluster|communit|group|code|type|^y$")


@dataclass(frozen=True, eq=False)
class LabelColumn:
    """The filled cells of one column of labels."""

    table: Table
    name: str
    rows: Array
    nodes: Array
    text: Cells
    values: Cells
    """The labels in their own type."""
    origins: Array
    overrides: bool = False


def is_result(table: Table) -> bool:
    """Whether ``classify`` wrote this table, so that most of its labels are predictions."""
    folded = [fold(name) for name in table.names]
    if "label" not in folded or "source" not in folded:
        return False
    sources = pc.utf8_lower(table.text(folded.index("source")))
    return bool((pc.mean(pc.is_in(sources, pa.array(["given", "predicted", "prior"]))).as_py() or 0) >= 0.5)


def from_sheet(rows: Keyed, ids: Cells, options: Options) -> LabelColumn:
    return from_column(rows, _label_column(rows.table, options.target), ids, options)


def _label_column(table: Table, target: str | None) -> int:
    """In a label file, the target's column, `label`, or the only one beside the ids."""
    folded = [fold(name) for name in table.names]
    is_sheet = "label" in folded and bool({"reason", "origin", "source"} & set(folded))
    if (
        target is not None
        and not is_sheet
        and (found := match_column(table.resolve(target), table.names)) is not None
    ):
        return found
    if len(folded) == 1 or "label" in folded:
        return folded.index("label") if "label" in folded else 0
    raise InputError(
        f"{table.origin}: which column holds the labels? It has {', '.join(table.names[:12]) or 'only ids'}. "
        f"Call it label, or name it with {option('target')}."
    )


def from_column(
    rows: Keyed, column: int, ids: Cells, options: Options, nodes: Array | None = None
) -> LabelColumn:
    table, folded = rows.table, [fold(name) for name in rows.table.names]
    if is_list(table.columns[column]):
        table = _with_single_items(rows, column)
    text = table.text(column)
    markers = pa.array([marker.strip().lower() for marker in options.unlabelled], pa.string())
    keep = mask_of(pc.is_valid(text)) & ~mask_of(pc.is_in(pc.utf8_lower(text), markers))
    if folded[column] == "label" and is_result(table):
        made = mask_of(
            pc.is_in(pc.utf8_lower(table.text(folded.index("source"))), pa.array(["predicted", "prior"]))
        )
        table.note(
            f"left out {counted(int((keep & made).sum()), 'prediction')}; "
            "to confirm one, change its source to given"
        )
        keep &= ~made
    kept = np.flatnonzero(keep)
    nodes = locate(rows.ids.take(kept), ids) if nodes is None else nodes[kept]
    if len(unknown := kept[nodes < 0]):
        raise InputError(
            f"{table.place(*unknown[:3])}: "
            f"{counted(len(unknown), 'label')} for ids that are not in the network "
            f"({examples(rows.ids.take(unknown))}). Its ids look like {examples(ids)}. "
            "Correct the ids (a spreadsheet drops leading zeros and rounds long numbers), or delete the rows."
        )
    origins = np.zeros(len(kept), np.int8)
    if folded[column] == "label" and "origin" in folded:
        chosen = pc.utf8_lower(table.text(folded.index("origin")).take(kept))
        origins = locate(chosen, pa.array([origin.name.lower() for origin in Origin])).astype(np.int8)
        # On a sheet, a mistyped origin must not make a picked node pass for a representative one.
        picked = mask_of(pc.is_valid(chosen)) & ("reason" in folded)
        origins = np.where(origins < 0, picked * Origin.SUGGESTED.value, origins).astype(np.int8)
    values = whole(table.columns[column]).take(kept) if table.in_memory else text.take(kept)
    return LabelColumn(table, table.names[column], kept, nodes, text.take(kept), values, origins)


def from_store(path: Path, ids: Cells, target: str | None) -> LabelColumn:
    stored = store.read_labels(path)
    if target is not None and not is_place(target) and fold(stored.name) not in ("label", fold(target)):
        raise InputError(
            f"{path} holds labels for {stored.name!r}, not for {target!r}. Use one store a target."
        )
    table = Table.of(str(path), {}, len(stored), unit="label")
    nodes = locate(pa.array(list(stored), pa.string()), ids)
    kept = np.flatnonzero(nodes >= 0)
    if lost := len(nodes) - len(kept):
        table.note(f"left out {counted(lost, 'label')} for nodes that are no longer in the network")
    text = pa.array(list(stored.values()), pa.string()).take(kept)
    origins = np.array([stored.origins[node] for node in stored], np.int8)[kept]
    return LabelColumn(table, stored.name, kept, nodes[kept], text, text, origins, overrides=True)


def combine(
    sources: Sequence[LabelColumn], ids: Cells, originals: pd.Index, options: Options, notes: list[str]
) -> GivenLabels:
    name = next((s.name for s in sources if not re.fullmatch(r"(?i)label|text|column \d+", s.name)), "label")
    if options.target and not is_place(options.target):
        name = next((s.name for s in sources if fold(s.name) == fold(options.target)), options.target)
    if not sum(len(source.nodes) for source in sources):
        return GivenLabels(name=name, as_classes=options.as_classes)
    coded = pc.dictionary_encode(pa.concat_arrays([source.text for source in sources]))
    spellings = coded.dictionary.to_pylist()
    codes, kept, merges = as_class_codes(
        coded.indices.to_numpy(),
        spellings,
        subject=f"{sources[0].table.origin}: {name!r}",
        as_classes=options.as_classes,
        insist=option("as_classes", True),
        integers_are_codes=bool(_NAMED_AS_CLASSES.search(fold(name))),
    )
    classes = [spellings[at] for at in kept]
    notes += [*merges, *(() if options.as_classes else _doubts(classes, codes))]
    nodes, origins = (
        np.concatenate([getattr(source, part) for source in sources]) for part in ("nodes", "origins")
    )
    overrides = np.concatenate([np.full(len(source.nodes), source.overrides) for source in sources])

    standing = np.full(len(ids), -1)
    plain = np.flatnonzero(~overrides)
    standing[nodes[plain[::-1]]] = plain[::-1]
    if len(clashes := plain[codes[plain] != codes[standing[nodes[plain]]]]):
        pair = standing[nodes[clashes[0]]], clashes[0]
        said = " and ".join(f"{classes[codes[at]]!r} ({_place(sources, at)})" for at in pair)
        more = f" {counted(len(clashes) - 1, 'more row')} clash too." if len(clashes) > 1 else ""
        raise InputError(
            f"The node {ids[nodes[pair[0]]].as_py()!r} has two different labels: {said}. Keep one.{more}"
        )
    later = np.flatnonzero(overrides)
    earlier = standing[nodes[later]]
    if changed := int(((earlier >= 0) & (codes[earlier] != codes[later])).sum()):
        notes.append(f"the store corrects {counted(changed, 'label')} from the files")
    standing[nodes[later]] = later
    # A label that a sheet repeats keeps the sheet's account of how it was chosen.
    chosen = np.zeros(len(ids), np.int8)
    chosen[nodes[origins > 0]] = origins[origins > 0]

    labelled = np.flatnonzero(standing >= 0)
    values = _own_values(sources, codes, classes)[codes[standing[labelled]]]
    picked = labelled[chosen[labelled] > 0]
    how = dict(zip(originals[picked].tolist(), map(Origin, chosen[picked].tolist()), strict=True))
    pairs = zip(originals[labelled].tolist(), values.tolist(), strict=True)
    return GivenLabels(pairs, how, name, as_classes=options.as_classes)


def _place(sources: Sequence[LabelColumn], at: int) -> str:
    for source in sources:
        if at < len(source.rows):
            break
        at -= len(source.rows)
    return source.table.place(source.rows[at])


def _with_single_items(rows: Keyed, column: int) -> Table:
    table, lists = rows.table, whole(rows.table.columns[column])
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    if (lengths > 1).any():
        at = int((lengths > 1).argmax())
        raise InputError(
            f"{table.place(at)}: the node {rows.ids[at].as_py()!r} has several labels. {ONE_LABEL}"
        )
    items = take(lists.flatten(), np.where(lengths, np.cumsum(lengths) - 1, -1))
    return replace(
        table, columns=[items if at == column else cells for at, cells in enumerate(table.columns)]
    )


def _doubts(classes: list[str], codes: Array) -> Iterator[str]:
    """Notes on classes that may not have been meant as such."""
    known = set(classes)
    for value, size in zip(classes, np.bincount(codes).tolist(), strict=True):
        if value.lower() in {*MISSING, "unknown", "#n/a"}:
            yield (
                f"{value!r} is taken as a class ({counted(size, 'node')}); "
                f"if it means no label, pass {option('unlabelled', value)}"
            )
        elif value[-1] in ".,;!" and value[:-1] in known:
            yield (
                f"{value!r} and {value[:-1]!r} are taken as two classes; "
                "if they are one, correct the spelling"
            )


def _own_values(sources: Sequence[LabelColumn], codes: Array, classes: list[str]) -> Array:
    """Each class as text, or in its own type where it came from a Python object."""
    values = np.array(classes, object)
    typed = [s.values for s in sources if len(s.nodes)]
    if not any(map(is_text, typed)) and len({cells.type for cells in typed}) == 1:
        example = np.empty(len(classes), np.intp)
        example[codes] = np.arange(len(codes))
        own: list[Any] = pa.concat_arrays(typed).take(example).to_pylist()
        values[:] = [
            int(value) if isinstance(value, float) and value.is_integer() else value for value in own
        ]
    return values
