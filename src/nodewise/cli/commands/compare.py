from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nodewise.cli.data import Data, data_options, report_option
from nodewise.errors import InputError
from nodewise.io.formats import TABLE_OUTPUTS

if TYPE_CHECKING:
    import pandas as pd

    from nodewise.evaluation.comparison import Comparison

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _listed(values: tuple[str, ...]) -> list[str]:
    return [item.strip() for value in values for item in value.split(",") if item.strip()]


@click.command()
@click.option(
    "--methods",
    "--method",
    metavar="NAME,...",
    multiple=True,
    help="Names from `nodewise methods`, or `all`.  [default: auto, svm-x, ctk-a, svm-l-ax, asvm-ax, sar-ax]",
)
@click.option(
    "--rate",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.8,
    show_default=True,
    metavar="SHARE",
    help="The share of the labels that a method sees. It is tested on the rest.",
)
@click.option("--runs", type=click.IntRange(1), default=2, show_default=True, metavar="N", help="Shuffles.")
@click.option(
    "--folds", type=click.IntRange(1), default=5, show_default=True, metavar="N", help="Splits a run."
)
@click.option(
    "--splits", type=_FILE, help="Your own: a table of ids, then a column of train and test a split."
)
@click.option("--top", metavar="N,...", multiple=True, help="Try the N best features by chi-square.")
@click.option("--name", metavar="NAME", help="What to call this data set.  [default: GRAPH's file name]")
@click.option(
    "--include", type=_FILE, multiple=True, help="An earlier OUT, to judge with these results. Repeatable."
)
@click.option("--resume", metavar="FILE", help="Keep finished runs here for later. Ctrl-C loses none anyway.")
@click.option("--cluster", metavar="ADDRESS|local", help="Spread the runs over a Dask cluster.")
@click.option("-o", "--output", metavar="OUT", help="Write one row for each method and split.")
@report_option
@data_options
def command(
    data: Data,
    methods: tuple[str, ...],
    splits: Path | None,
    top: tuple[str, ...],
    name: str | None,
    include: tuple[Path, ...],
    output: str | None,
    report: str | None,
    **protocol: Any,
) -> None:
    """Compare methods by repeated nested cross-validation."""
    from nodewise.api.compare import compare
    from nodewise.evaluation.comparison import Comparison
    from nodewise.io.write import check_output

    if output not in (None, "-"):
        kept = [Path(path) for path in (splits, protocol["resume"]) if path]
        check_output(Path(str(output)), [*data.inputs, *kept], TABLE_OUTPUTS)
    counts = [click.INT(count) for count in _listed(top)]
    name = name or Path(data.graph).name.partition(".")[0]
    earlier = Comparison(*(_results(path, name).to_frame() for path in include)) if include else None
    own = None
    if splits:
        table = _table(splits)
        own = {name: table.set_index(table.columns[0])}
    comparison = compare(
        {name: data.load()},
        methods=_listed(methods) or None,
        splits=own,
        features=counts,
        seed=data.seed,
        **protocol,
    )
    if earlier:
        comparison = Comparison(earlier.to_frame(), comparison.to_frame())
    if output:
        data.write(comparison.to_frame(), output)
    data.write_report(comparison, report)
    data.finish(comparison)


def _table(path: Path) -> pd.DataFrame:
    import pandas as pd

    from nodewise.io.options import Options
    from nodewise.io.tables import read_table

    table = read_table(path, "labels", Options()).decided(True)
    return pd.DataFrame({name: table.text(at).to_pandas() for at, name in enumerate(table.names)})


def _results(path: Path, name: str) -> Comparison:
    from nodewise.evaluation.comparison import Comparison

    table = _table(path)
    try:
        comparison = Comparison(table)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if (table["dataset"] == name).any():
        raise InputError(
            f"{path} already has results for {name!r}. Call this data set otherwise, with --name."
        )
    return comparison
