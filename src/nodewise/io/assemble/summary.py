"""What was understood of the input."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from nodewise.compute.types import Array
from nodewise.data import GivenLabels
from nodewise.data.columns import Role
from nodewise.data.features import Features
from nodewise.errors import option
from nodewise.io.graphs.graph import Graph
from nodewise.io.options import Options
from nodewise.io.reduce.facts import table_lines
from nodewise.io.reduce.recipe import Recipe
from nodewise.io.reduce.related import RelatedRows, RelatedTable
from nodewise.io.tables.cells import counted
from nodewise.text.model import TextModel

_FEW_LABELS = 1000


@dataclass(frozen=True, eq=False, repr=False)
class Reading:
    """``nodewise.read`` leaves one on the network, as ``network.reading``."""

    facts: dict[str, Any]
    inputs: tuple[Path, ...] = ()
    """The files that were read, which no output may replace."""
    targets: "tuple[pd.Series[Any], ...]" = ()
    """The target columns in node order, for formats that keep every attribute."""
    graph: Graph | None = None
    """The graph as it was read, if it has attributes that the network has no use for."""
    options: Options = field(default_factory=Options)
    recipe: Recipe | None = None
    """How other tables were reduced, for reading a grown source in the same way."""
    related_tables: Sequence[RelatedTable] = ()
    graph_columns: frozenset[str] = frozenset()
    """The node columns that came from the graph itself."""
    test_labels: GivenLabels | None = None
    asked: Options = field(default_factory=Options)
    """``options`` as they were given, before they were shared out among the tables."""
    sources: tuple[Any, Any, dict[str, Any]] | None = None
    """``read``'s arguments, so that a saved model can read the same data in its own way."""

    inferred: dict[str, str] = field(default_factory=dict)
    """Options that the labels or the node table settled, for data that comes without those."""
    other_kind: Array | None = None
    """If the ends are two kinds of thing, the positions of those that are not predicted."""
    other_prefix: str = ""

    def __reduce__(self) -> tuple[Any, ...]:
        return Reading, (self.facts, self.inputs)

    def summary(self) -> dict[str, Any]:
        return self.facts

    def related_rows(self, node: int, most: int = 5) -> list[RelatedRows]:
        """The rows of other tables that belong to a node; under time, only those that it may see.

        Args:
            node: its position in the network.
            most: how many rows to show of each table.
        """
        return [rows for table in self.related_tables if (rows := table.of(node, most)).count]

    def __repr__(self) -> str:
        facts = self.facts
        graph = [facts["format"], *([" -> ".join(facts["end_columns"])] if facts["end_columns"] else [])]
        graph += ["directed" if facts["directed"] else "undirected"]
        graph += [f"weights from {facts['weight_column']}" if facts["weight_column"] else "no weights"]
        lines = [
            ("Graph", f"{facts['graph']}: {', '.join(graph)}" if facts["graph"] else "none, only a table")
        ]
        if facts.get("source"):
            lines = [("Data", facts["source"]), *lines * bool(facts["graph"])]
        if facts["node_table"]:
            lines.append(
                (
                    "Nodes",
                    facts["node_table"] + (f": ids from {facts['id_column']}" if facts["id_column"] else ""),
                )
            )
        edges = counted(facts["edges"], "edge") + (
            f" ({counted(facts['arcs'], 'arc')})" if facts["directed"] else ""
        )
        size = [counted(facts["nodes"], "node"), edges, counted(facts["components"], "component")]
        size += [f"{counted(facts['isolated'], 'node')} without edges"] if facts["isolated"] else []
        lines.append(("Network", ", ".join(size if facts["graph"] else size[:1])))
        by_role = defaultdict(list)
        for name, role in facts["columns"].items():
            by_role[role].append(name)
        roles = [
            f"{role}: {_listed(names)}"
            for role, names in sorted(by_role.items(), key=lambda item: item[0].startswith("ignored"))
        ]
        lines += [("" if at else "Columns", text) for at, text in enumerate(roles + facts["matrices"])]
        lines += table_lines(facts) if "tables" in facts else []
        lines += [("Text", text) for text in _about_text(facts)]
        lines.append(("Labels", _labels_in_words(facts) if facts["labelled"] else "none"))
        if others := [
            f"{path}: {name}"
            for path, name in facts["encodings"].items()
            if name not in ("ascii", "utf-8", "utf-8-sig")
        ]:
            lines.append(
                ("Encoding", f"{', '.join(others)} (if letters look wrong, pass {option('encoding')})")
            )
        lines += [("" if at else "Notes", note) for at, note in enumerate(facts["notes"])]
        lines += [("" if at else "Warnings", text) for at, text in enumerate(facts.get("warnings", ()))]
        return "\n".join(_line(title, text) for title, text in lines)


def label_facts(labels: GivenLabels, kind: str) -> dict[str, Any]:
    """``classes`` counts the nodes of each class or tag, and ``numbers`` describes a measurement."""
    values, numbers = list(labels.values()), None
    if kind == "numbers":
        numbers = dict(
            zip(("lowest", "median", "highest"), np.quantile(values, [0, 0.5, 1]).tolist(), strict=True)
        )
    names = [] if numbers else values if kind == "classes" else [tag for tags in values for tag in tags]
    return {
        "target": labels.name,
        "labelled": len(labels),
        "label_kind": kind,
        "classes": {str(name): count for name, count in Counter(names).most_common()},
        "numbers": numbers,
        "only_positives": labels.only_positives,
    }


def text_facts(features: Features, recipe: Recipe | None, model: TextModel | None) -> dict[str, Any]:
    others = {} if recipe is None else recipe.roles
    far = [
        f"{table}.{name}"
        for table, roles in others.items()
        for name in roles
        if roles[name].role == Role.TEXT
    ]
    return {"text_columns": features.named(Role.TEXT) + far, "text_model": model and model.name}


def _about_text(facts: dict[str, Any]) -> list[str]:
    columns, model = _listed(facts.get("text_columns", ())), facts.get("text_model")
    if model and not columns:
        remedy = option("roles", "COLUMN=text")
        return [f"no column was read as text, so the model is not used; name one with {remedy}"]
    if model:
        return [f"{columns}: by words, and by meaning with {model}"]
    if columns and facts["labelled"] < min(_FEW_LABELS, facts["nodes"] / 2):
        return [f"{columns}: by words only; with few labels, {option('text_model', True)} often does better"]
    return []


def _labels_in_words(facts: dict[str, Any]) -> str:
    if facts["only_positives"]:
        return f"{counted(facts['labelled'], 'positive example')}, and no negative ones"
    opening, counts = f"{facts['target']}: {facts['labelled']:,} labelled", facts["classes"]
    if facts["label_kind"] == "numbers":
        lowest, median, highest = (
            f"{value:,.{6 if abs(value) < 1e5 else 12}g}" for value in facts["numbers"].values()
        )
        return f"{opening}, numbers from {lowest} to {highest}, median {median}"
    listed = _listed((f"{name} {count:,}" for name, count in counts.items()), 10)
    if facts["label_kind"] == "tags":
        each = sum(counts.values()) / facts["labelled"]
        return f"{opening}, {counted(len(counts), 'tag')}, {each:.1f} a node ({listed or 'none'})"
    return f"{opening}, {counted(len(counts), 'class', 'classes')} ({listed})"


def _line(title: str, text: str) -> str:
    # A cell must not be able to send commands to the terminal.
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text)
    return textwrap.fill(
        shown,
        160,
        initial_indent=f"{title:<9}",
        subsequent_indent=" " * 11,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _listed(items: Iterable[str], most: int = 12) -> str:
    names = list(items)
    return (
        ", ".join(names)
        if len(names) <= most
        else f"{', '.join(names[: most // 2])} and {len(names) - most // 2:,} more"
    )
