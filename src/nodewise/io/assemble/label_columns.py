"""The labels that one source holds: target columns, a label file, a list of ids or a store."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from nodewise.compute.types import Array
from nodewise.data import Origin
from nodewise.data.arrow import NO_TEXT, Cells, mask_of, whole
from nodewise.data.targets.class_rules import is_measurement, split_tags
from nodewise.data.targets.given import POSITIVE, note_on_unknown_ids
from nodewise.data.values import FALSE, TRUE, without_gaps
from nodewise.errors import InputError, option
from nodewise.io import store
from nodewise.io.assemble.node_table import Keyed, keyed
from nodewise.io.options import Options
from nodewise.io.tables.cells import cells_of, counted, examples, is_list, is_text, locate, take
from nodewise.io.tables.names import fold, is_place, match_column
from nodewise.io.tables.table import Table

_YES, _NO = {*TRUE.to_pylist(), "1", "1.0", "y", "t"}, {*FALSE.to_pylist(), "0", "0.0", "n", "f"}
_TICKS = {"x", "✓", "✔"}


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
    overrides: bool | Array = False
    """Whether these labels, or which of them, correct those of other sources."""
    only_positives: bool = False
    kind: str | None = None
    """Classes, tags or numbers, if the source says which."""

    def some(self, at: Array) -> "LabelColumn":
        arrays = {name: getattr(self, name) for name in ("rows", "nodes", "origins", "overrides")}
        kept = {name: values[at] for name, values in arrays.items() if np.ndim(values)}
        return replace(self, text=self.text.take(at), values=self.values.take(at), **kept)


def is_result(table: Table) -> bool:
    """Whether ``classify`` wrote this table, so that most of its labels are predictions."""
    folded = [fold(name) for name in table.names]
    if "label" not in folded or "source" not in folded:
        return False
    sources = pc.utf8_lower(table.text(folded.index("source")))
    return bool((pc.mean(pc.is_in(sources, pa.array(["given", "predicted", "prior"]))).as_py() or 0) >= 0.5)


def from_sheet(sheet: Table, ids: Cells, options: Options, in_order: Cells | None) -> LabelColumn:
    rows = keyed(_with_whole_lines(sheet, ids), ids, "labels", options, in_order)
    if not rows.table.names:
        return _from_ids(rows, ids, options)
    return from_columns(rows, _label_columns(rows.table, options), ids, options)


def _with_whole_lines(table: Table, ids: Cells) -> Table:
    """A list of ids such as "New York" has one column, though it was cut at its spaces."""
    if table.separator != " " or len(table.names) > 8:
        return table
    words = [table.text(at).fill_null("") for at in range(len(table.names))]
    lines = pc.utf8_rtrim_whitespace(pc.binary_join_element_wise(*words, " "))
    if (locate(lines, ids) >= 0).sum() < max(1, (locate(words[0], ids) >= 0).sum()):
        return table
    above = pa.array([line.strip() for line in table.preamble], pa.string())
    known = np.flatnonzero(locate(above, ids) >= 0)
    return replace(
        table,
        names=["column 1"],
        columns=[pa.concat_arrays([above.take(known), lines])],
        rows=np.r_[known + 1, table.rows],
        ragged=False,
        notes=[] if len(known) else table.notes,
    )


def _from_ids(rows: Keyed, ids: Cells, options: Options) -> LabelColumn:
    named_as_labels = fold(rows.id_name or "") in ("label", *map(fold, options.targets))
    if named_as_labels or len(pc.unique(rows.ids)) < len(rows.ids) / 3:
        raise InputError(
            f"{rows.table.origin} has one column, which looks like labels alone ({examples(rows.ids)}). "
            "Add a column of ids. If it lists the positive nodes, call it id and give each once."
        )
    table = replace(rows.table, names=["label"], columns=[pa.repeat(POSITIVE, len(rows.ids))])
    return replace(from_columns(replace(rows, table=table), [0], ids, options), only_positives=True)


def _label_columns(table: Table, options: Options) -> list[int]:
    """In a label file, the targets' columns, `label`, or the only one beside the ids."""
    folded = [fold(name) for name in table.names]
    is_sheet = "label" in folded and bool({"reason", "origin", "source"} & set(folded))
    named = (match_column(table.resolve(target), table.names) for target in options.targets)
    if not is_sheet and any(at is not None for at in named):
        return [table.find(target, "target") for target in options.targets]
    if len(folded) == 1 or "label" in folded:
        return [folded.index("label") if "label" in folded else 0]
    raise InputError(
        f"{table.origin}: which column holds the labels? It has {', '.join(table.names[:12])}. "
        f"Call it label, or name it with {option('target')}."
    )


def from_columns(
    rows: Keyed, columns: Sequence[int], ids: Cells, options: Options, nodes: Array | None = None
) -> LabelColumn:
    """``nodes`` are the rows' positions among ``ids``, if those are known already."""
    table, column = rows.table, columns[0]
    if len(set(columns)) > 1:
        table, column = replace(table, names=["label"], columns=[_tags_of(table, columns, options)]), 0
    elif is_list(table.columns[column]) and not options.multi_label and table.unit != "item":
        table = _with_single_items(table, column)
    folded, text = [fold(name) for name in table.names], without_markers(table.text(column), options)
    keep = mask_of(pc.is_valid(text))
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
        lacking, count = pc.unique(rows.ids.take(unknown)).to_pylist(), len(pc.unique(rows.ids.take(kept)))
        table.note(note_on_unknown_ids(lacking, count, ids[:4].to_pylist(), table.place(*unknown[:3])))
        kept, nodes = kept[nodes >= 0], nodes[nodes >= 0]
    origins = np.zeros(len(kept), np.int8)
    if folded[column] == "label" and "origin" in folded:
        chosen = pc.utf8_lower(table.text(folded.index("origin")).take(kept))
        origins = locate(chosen, pa.array([origin.name.lower() for origin in Origin])).astype(np.int8)
        # On a sheet, a mistyped origin must not make a picked node pass for a representative one.
        picked = mask_of(pc.is_valid(chosen)) & ("reason" in folded)
        origins = np.where(origins < 0, picked * Origin.SUGGESTED.value, origins).astype(np.int8)
    values = whole(table.columns[column]) if table.in_memory or is_list(table.columns[column]) else text
    text, values = text.take(kept), values.take(kept)
    if folded[column] == "label" and is_text(values) and not options.as_classes:
        values = _as_lists(text) or values
    found = LabelColumn(table, table.names[column], kept, nodes, text, values, origins)
    if folded[column] == "label" and {"origin", "corrects"} <= set(folded):  # from the labelling page
        return replace(found, overrides=mask_of(pc.is_valid(table.text(folded.index("corrects"))))[kept])
    return found


def _as_lists(text: Cells) -> Cells | None:
    """The labelling page's tags are read alone, since other sources may separate theirs in another way."""
    if not pc.all(pc.match_substring_regex(text, r'^\[(".*")?\]$')).as_py():
        return None
    return pa.array(split_tags(text.to_pylist(), ";"), pa.list_(pa.string()))


def _with_single_items(table: Table, column: int) -> Table:
    """Lists that never have two items, such as the rows of a one-hot matrix, hold classes."""
    lists = whole(table.columns[column])
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    if (lengths > 1).any():
        return table
    items = take(lists.flatten(), np.where(lengths, np.cumsum(lengths) - 1, -1))
    return replace(
        table, columns=[items if at == column else cells for at, cells in enumerate(table.columns)]
    )


def without_markers(text: Cells, options: Options) -> Cells:
    markers = pa.array([marker.strip().lower() for marker in options.unlabelled], pa.string())
    return pc.if_else(pc.is_in(pc.utf8_lower(text), markers), NO_TEXT, text)


def _tags_of(table: Table, columns: Sequence[int], options: Options) -> Cells:
    """Several target columns as one of lists, which is null where all are empty."""
    tags: dict[int, list[str]] = {}
    for column in sorted(set(columns), key=table.names.__getitem__):
        name, text = table.names[column], without_markers(table.text(column), options)
        answers = set(pc.unique(pc.utf8_lower(without_gaps(text))).drop_null().to_pylist())
        is_yes_or_no = answers <= _YES | _NO or answers <= _TICKS
        text = without_gaps(text) if is_yes_or_no else text
        cells = text.drop_null().to_pylist()
        if is_yes_or_no:
            found = [[] if cell.lower() in _NO else [name] for cell in cells]
        else:
            spellings, counts = pc.value_counts(text.drop_null()).flatten()
            if not options.as_classes and is_measurement(spellings.to_pylist(), counts.to_numpy(), name):
                raise InputError(
                    f"{table.origin}: several targets are read as tags, but {name!r} looks like a "
                    f"measurement. Predict it alone. If it holds classes, pass {option('as_classes', True)}."
                )
            parts = (not options.as_classes and split_tags(cells)) or [[cell] for cell in cells]
            found = [[f"{name}={part}" for part in cell] for cell in parts]
        for row, more in zip(np.flatnonzero(mask_of(pc.is_valid(text))).tolist(), found, strict=True):
            tags.setdefault(row, []).extend(more)
    return pa.array([tags.get(row) for row in range(len(table))], pa.list_(pa.string()))


def from_store(path: Path, ids: Cells, root: str | None, options: Options) -> LabelColumn:
    stored, target = store.read_labels(path, root), options.target
    if stored and len(options.targets) == 1 and target and not is_place(target):
        store.require_target(path, stored.name, target)
    table = Table.of(str(path), {"label": cells_of(stored.values())}, len(stored), unit="label")
    nodes = locate(pa.array(list(stored), pa.string()), ids)
    kept = np.flatnonzero(nodes >= 0)
    if lost := len(nodes) - len(kept):
        table.note(f"left out {counted(lost, 'label')} for nodes that are no longer in the network")
    text, values = table.text(0).take(kept), table.columns[0].take(kept)
    origins = np.array([stored.origins[node] for node in stored], np.int8)[kept]
    kind = "numbers" if stored.as_numbers else "classes" if stored.as_classes else "tags"
    return LabelColumn(table, stored.name, kept, nodes[kept], text, values, origins, True, kind=kind)
