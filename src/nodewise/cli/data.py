"""DATA, which every command takes: the options, the reading, and where results go."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nodewise.cli import output
from nodewise.io.formats import GRAPH_FORMATS, split_sheet

if TYPE_CHECKING:
    import pandas as pd

    from nodewise.data import GivenLabels, Network

Command = Callable[..., Any]

_DATA_OPTIONS: dict[str, dict[str, Any]] = {
    "--target": {
        "metavar": "COLUMN",
        "help": "The node column that holds the labels: a name, a number or `last`.",
    },
    "--labels": {
        "metavar": "FILE",
        "multiple": True,
        "help": "A table of id and label, or a labelling store. Repeatable.",
    },
    "--features": {
        "metavar": "FILE",
        "multiple": True,
        "help": "JSON {id: [tokens]}, a matrix or another table. Repeatable.",
    },
    "--id": {
        "metavar": "COLUMN",
        "help": "The node table's id column.  [default: the one that holds the edges' ends]",
    },
    "--ignore": {
        "metavar": "COLUMN",
        "multiple": True,
        "help": "Do not use this node column; * is a wildcard. Repeatable.",
    },
    "--unlabelled": {
        "metavar": "VALUE",
        "multiple": True,
        "help": "A value that means no label, as an empty cell does.",
    },
    "--as-classes": {
        "is_flag": True,
        "help": "Take every target value as a class: measurements too, and Aa apart from AA.",
    },
    "--only": {"metavar": "COLUMN=VALUE", "multiple": True, "help": "Predict and suggest only these nodes."},
    "--group": {
        "metavar": "COLUMN",
        "help": "Nodes that share a value here, such as a household, are validated together.",
    },
    "--directed/--undirected": {
        "default": None,
        "help": "Whether edges have a direction.  [default: only if the format says so]",
    },
    "--weight": {
        "metavar": "COLUMN|none",
        "help": "The edges' weights.  [default: a column named as a weight]",
    },
    "--source-column": {"metavar": "COLUMN", "help": "Where an edge starts."},
    "--target-column": {"metavar": "COLUMN", "help": "Where an edge ends."},
    "--edges-where": {"metavar": "COLUMN=VALUE", "multiple": True, "help": "Keep only these edges."},
    "--header/--no-header": {
        "default": None,
        "help": "Whether the edge list's first row holds column names.",
    },
    "--format": {
        "type": click.Choice(GRAPH_FORMATS, case_sensitive=False),
        "metavar": "NAME",
        "help": f"GRAPH's format, if its extension does not tell: {', '.join(GRAPH_FORMATS)}.",
    },
    "--encoding": {"metavar": "NAME", "help": "The text files' encoding, if not UTF-8, UTF-16 or cp1252."},
    "--decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark, where 1,234 leaves it open."},
    "--day-first/--month-first": {
        "default": None,
        "help": "How to read 01/02/2024, where other dates leave it open.",
    },
}
_KEYWORDS = [flag.partition("/")[0].removeprefix("--").replace("-", "_") for flag in _DATA_OPTIONS]

report_option = click.option(
    "--report", metavar="FILE.html", help="Also write a report that opens in any browser."
)


class Data:
    """The input that the command line names, and the command's ways of answering."""

    def __init__(
        self, graph: str, nodes: str | None = None, seed: int = 0, as_json: bool = False, **options: Any
    ) -> None:
        self.graph, self.nodes, self.seed, self.as_json = graph, nodes, seed, as_json
        self.options = options
        """``nodewise.read``'s keywords."""
        self._loaded: tuple[Network, GivenLabels] | None = None
        self._table_on_stdout = False

    @property
    def inputs(self) -> list[Path]:
        given = [self.graph, self.nodes, *self.options.get("labels", ()), *self.options.get("features", ())]
        return [split_sheet(Path(path))[0].resolve() for path in given if path]

    def load(self) -> tuple[Network, GivenLabels]:
        """Read the input, and say what was understood."""
        from nodewise.api.read import read

        self._loaded = read(self.graph, self.nodes, **self.options)
        if not self.as_json:
            click.echo(f"{vars(self._loaded[0])['reading']}\n", err=True)
        return self._loaded

    def finish(self, result: Any) -> None:
        """Print the result's summary: for a person, or with --json for a program."""
        if not self.as_json:
            click.echo(output.printable(str(result)), err=True)
            return
        summary = {"input": vars(self._loaded[0])["reading"].summary()} if self._loaded else {}
        summary |= result if isinstance(result, dict) else result.summary()
        click.echo(json.dumps(output.plain(summary), indent=2), err=self._table_on_stdout)

    def check_output(self, path: str | Path | None) -> None:
        """Refuse now what could not be written after the work is done."""
        if path is not None and str(path) != "-":
            from nodewise.io.write.tables import check_output

            check_output(Path(path), self.inputs)

    def check_report(self, path: str | Path | None) -> None:
        if path is not None:
            from nodewise.io.write.tables import check_output

            check_output(Path(path), self.inputs, output.REPORTS)

    def write(self, frame: pd.DataFrame, path: str | Path) -> None:
        from nodewise.io.write.tables import write_result

        self._table_on_stdout |= str(path) == "-"
        if self._loaded is None:
            self.check_output(path)
            write_result(frame, path)
        else:
            write_result(frame, path, self._loaded[0], self._loaded[1].name)
        if str(path) != "-":
            self.say_written(len(frame), path)

    def say_written(self, rows: int, path: str | Path) -> None:
        self._say(f"Wrote {rows:,} row{'s' * (rows != 1)} to {path}.")

    def write_report(self, result: Any, path: str | Path | None) -> None:
        if path is not None:
            from nodewise import report

            self.check_report(path)
            report.write_report(result, path)
            self._say(f"Wrote the report to {path}.")

    def _say(self, text: str) -> None:
        if not self.as_json:
            click.echo(text, err=True)


def data_options(command: Command) -> Command:
    """Add GRAPH [NODES] and their options to a command, which receives them as ``data``."""

    @functools.wraps(command)
    def with_data(graph: str, nodes: str | None, seed: int, as_json: bool, **others: Any) -> Any:
        data = Data(graph, nodes, seed, as_json, **{keyword: others.pop(keyword) for keyword in _KEYWORDS})
        data.check_report(others.get("report"))
        return command(data=data, **others)

    decorators = [
        click.option(
            "--seed",
            type=click.IntRange(0, 2**32 - 1),
            default=0,
            metavar="N",
            help="The same seed gives the same result.",
        ),
        click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON, for programs."),
    ]
    decorators += [click.option(flag, **settings) for flag, settings in _DATA_OPTIONS.items()]
    for decorator in [
        click.argument("nodes", required=False),
        click.argument("graph"),
        *reversed(decorators),
    ]:
        with_data = decorator(with_data)
    return with_data
