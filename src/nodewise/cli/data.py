"""DATA, which every command takes: the options, the reading, and where results go."""

from __future__ import annotations

import functools
import json
from collections.abc import Callable
from dataclasses import Field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nodewise.cli import output, startup
from nodewise.errors import at_terminal, option
from nodewise.io.databases.address import is_url, shown
from nodewise.io.databases.folder import files_of
from nodewise.io.options import Options, keyword_of

if TYPE_CHECKING:
    import pandas as pd

    from nodewise.api.models.model import Model
    from nodewise.data import GivenLabels, Network

Command = Callable[..., Any]

_FILE_OPTIONS = {
    "labels": "A table of id and label, a list of positive ids, or a labelling store. Repeatable.",
    "features": "JSON {id: [tokens]}, a matrix or another table. Repeatable.",
}
_KEYWORDS = [*_FILE_OPTIONS, *map(keyword_of, fields(Options))]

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
        self._other_inputs: list[Path] = []
        self._model: Model | None = None
        self._outputs: tuple[str | Path, ...] = ()

    @property
    def inputs(self) -> list[Path]:
        given = [self.graph, self.nodes, *self.options.get("labels", ()), *self.options.get("features", ())]
        read = self._loaded[0].reading.inputs if self._loaded else ()
        return [*read, *self._other_inputs, *(file for path in given if path for file in files_of(path))]

    def load(self) -> tuple[Network, GivenLabels]:
        """Read the input, and say what was understood."""
        from nodewise.api.read import read

        startup.imports_done()
        # As text, a mistyped file name could pass for an id.
        labels = [source if is_url(source) else Path(source) for source in self.options.get("labels", ())]
        options: dict[str, Any] = self.options | {"labels": labels}
        checked = {path.resolve() for path in self.inputs}
        self._loaded = (self._model.read if self._model else read)(self.graph, self.nodes, **options)
        # Only now is it known which files in a folder are data.
        if {path.resolve() for path in self.inputs} - checked:
            for path in self._outputs:
                self.check_output(path)
        if not self.as_json:
            click.echo(f"{self._loaded[0].reading}\n", err=True)
        return self._loaded

    def read_for(self, path: str) -> Model:
        """Load a model. The input is then read as its own was."""
        from nodewise.api.models.model import load

        self._other_inputs.append(Path(path))
        self._model = load(path)
        return self._model

    def set_aside(self, test: str | None) -> None:
        """The labels in this file are kept from the model."""
        if test is not None:
            self.options["test"] = test if is_url(test) else Path(test)
            self._other_inputs += files_of(test)

    def read_classes(self, classes: str | None) -> dict[Any, str] | None:
        """What ``--classes`` says. Call it before the outputs are checked, as its file is an input."""
        if classes is None:
            return None
        from nodewise.io.class_list import class_file, read_classes

        self._other_inputs += filter(None, [class_file(classes)])
        return read_classes(classes)

    def finish(self, result: Any, score: Any = None) -> None:
        """Print the result's summary: for a person, or with --json for a program."""
        if not self.as_json:
            said = self._loaded[0].reading.facts["warnings"] if self._loaded else ()
            lines = (line for line in f"{result}\n{score or ''}".rstrip().split("\n") if line not in said)
            click.echo(output.printable("\n".join(lines)), err=True)
            return
        summary = {"input": self._loaded[0].reading.summary()} if self._loaded else {}
        summary |= result if isinstance(result, dict) else result.summary()
        summary |= {"test": score.summary()} if score else {}
        click.echo(json.dumps(output.plain(summary), indent=2), err=self._table_on_stdout)

    def check_output(self, path: str | Path | None) -> None:
        """Refuse now what could not be written after the work is done."""
        if path is not None and str(path) != "-":
            from nodewise.io.write.tables import check_destination

            check_destination(path, self.inputs)
            self._outputs = tuple(dict.fromkeys([*self._outputs, path]))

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
        self.say(f"Wrote {rows:,} row{'s' * (rows != 1)} to {shown(path)}.")

    def write_report(self, result: Any, path: str | Path | None) -> None:
        if path is not None:
            from nodewise import report

            self.check_report(path)
            report.write_report(result, path)
            self.say(f"Wrote the report to {path}.")

    def say(self, text: str) -> None:
        if not self.as_json:
            click.echo(text, err=True)


def data_options(command: Command) -> Command:
    """Add GRAPH [NODES] and their options to a command, which receives them as ``data``."""

    @functools.wraps(command)
    def with_data(graph: str, nodes: str | None, seed: int, as_json: bool, **others: Any) -> Any:
        data = Data(graph, nodes, seed, as_json, **{keyword: others.pop(keyword) for keyword in _KEYWORDS})
        data.check_report(others.get("report"))
        return command(data=data, **others)

    decorators: list[Callable[[Command], Command]] = [
        click.option(
            "--seed",
            type=click.IntRange(0, 2**32 - 1),
            default=0,
            metavar="N",
            help="The same seed gives the same result.",
        ),
        click.option("--json", "as_json", is_flag=True, help="Print the summary as JSON, for programs."),
    ]
    target, *others = map(_flag, fields(Options))
    files = [
        click.option(f"--{name}", metavar="FILE", multiple=True, help=text)
        for name, text in _FILE_OPTIONS.items()
    ]
    decorators += [target, *files, *others]
    decorated: Command = with_data
    for decorator in [
        click.argument("nodes", required=False),
        click.argument("graph"),
        *reversed(decorators),
    ]:
        decorated = decorator(decorated)
    return decorated


def _flag(field: Field[Any]) -> Callable[[Command], Command]:
    about, keyword = field.metadata, keyword_of(field)
    with at_terminal():
        flag, opposite = option(keyword), option(keyword, False)
    if about["kind"] == "switch":
        flag += f"/{opposite}" if field.default is None else ""
        return click.option(flag, is_flag=True, default=field.default, help=about["help"])
    kind = click.Choice(about["choices"], case_sensitive=False) if about.get("choices") else None
    # Every repeat is passed on, so that a second value is refused where click would keep the last.
    alone: dict[str, Any] = {"is_flag": False, "flag_value": about["alone"]} if about.get("alone") else {}
    return click.option(
        flag, keyword, type=kind, metavar=about["metavar"], multiple=True, help=about["help"], **alone
    )
