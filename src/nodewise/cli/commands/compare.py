from pathlib import Path
from typing import Any

import click

from nodewise.cli.data import Data, data_options, report_option
from nodewise.cli.options import positive_option
from nodewise.cli.studies import (
    EXISTING_FILE,
    check_table_output,
    earlier_results,
    listed,
    study_name,
    study_options,
    text_table,
)


@click.command()
@click.option(
    "--methods",
    "--method",
    metavar="NAME,...",
    multiple=True,
    help="Names from `nodewise methods`, or `all`.  [default: auto, svm-x, ctk-a, svm-l-ax, asvm-ax, sar-ax; "
    "for tags and numbers auto, links-alone, features-alone, baseline]",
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
    "--splits",
    type=EXISTING_FILE,
    help="Your own: ids, then a column of train, val and test a split, or masks named so.",
)
@click.option("--top", metavar="N,...", multiple=True, help="Try the N best features by chi-square.")
@positive_option
@study_options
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

    check_table_output(data, output, splits, protocol["resume"])
    name, counts = study_name(data, name), [click.INT(count) for count in listed(top)]
    earlier = earlier_results(Comparison, include, "dataset", name)
    if splits:
        table = text_table(splits)
        protocol["splits"] = {name: table.set_index(table.columns[0])}
    found = compare(
        {name: data.load()}, methods=listed(methods) or None, features=counts, seed=data.seed, **protocol
    )
    comparison = Comparison(*earlier, found.to_frame(), warnings=found.warnings)
    if output:
        data.write(comparison.to_frame(), output)
    data.write_report(comparison, report)
    data.finish(comparison)
