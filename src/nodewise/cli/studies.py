"""What ``compare`` and ``simulate`` share: long runs whose tables can be saved and judged together."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nodewise.cli.data import Command, Data
from nodewise.errors import InputError
from nodewise.io.databases.address import Address, shown
from nodewise.io.formats import TABLE_OUTPUTS

if TYPE_CHECKING:
    import pandas as pd

EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

_OPTIONS = [
    click.option("--name", metavar="NAME", help="What to call this network.  [default: GRAPH's file name]"),
    click.option(
        "--include",
        type=EXISTING_FILE,
        multiple=True,
        help="An earlier OUT, to judge with these results. Repeatable.",
    ),
    click.option(
        "--resume", metavar="FILE", help="Keep finished runs here for later. Ctrl-C loses none anyway."
    ),
    click.option("--cluster", metavar="ADDRESS|local", help="Spread the runs over a Dask cluster."),
    click.option("-o", "--output", metavar="OUT", help="Write a table with one row for each run."),
]


def study_options(command: Command) -> Command:
    """Add --name, --include, --resume, --cluster and --output."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


def listed(values: tuple[str, ...]) -> list[str]:
    """The items of a repeatable option that also takes commas."""
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


def study_name(data: Data, name: str | None) -> str:
    return name or Path(shown(data.graph)).name.partition(".")[0]


def check_table_output(data: Data, output: str | None, *kept: str | Path | None) -> None:
    """Refuse now an output that is no table, or would replace an input or one of ``kept``."""
    from nodewise.io.write.tables import check_output

    if Address.of(output) is not None:
        data.check_output(output)
    elif output is not None and output != "-":
        check_output(Path(output), [*data.inputs, *(Path(path) for path in kept if path)], TABLE_OUTPUTS)


def text_table(path: Path) -> pd.DataFrame:
    import pandas as pd

    from nodewise.io.options import Options
    from nodewise.io.tables.read import read_table

    table = read_table(path, "labels", Options()).decided(True)
    return pd.DataFrame({name: table.text(at).to_pandas() for at, name in enumerate(table.names)})


def earlier_results(
    kind: Callable[..., Any], paths: Iterable[Path], column: str, name: str
) -> list[pd.DataFrame]:
    """Saved tables, checked by ``kind`` before any work starts. None may have ``name`` in ``column``."""
    frames: list[pd.DataFrame] = []
    for path in paths:
        table = text_table(path)
        try:
            frames = [kind(*frames, table).to_frame()]
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        if (table[column] == name).any():
            raise InputError(f"{path} already has results for {name!r}. Give this network another --name.")
    return frames
