"""Options that several commands share."""

import click

SHARE = click.FloatRange(0, 1, min_open=True, max_open=True)

method_option = click.option(
    "--method",
    default="auto",
    show_default=True,
    metavar="NAME",
    help="A classifier from `nodewise methods`.",
)
positive_option = click.option("--positive", metavar="CLASS", help="Look for this class, however rare.")
cluster_option = click.option(
    "--cluster", metavar="ADDRESS|local", help="Run on a Dask cluster. The input and output are then Parquet."
)
