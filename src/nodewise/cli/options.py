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
classes_option = click.option(
    "--classes",
    metavar="FILE|a,b,c",
    help="The classes, or a file with a phrase for each. With --text-model, no label is needed.",
)
cluster_option = click.option(
    "--cluster", metavar="ADDRESS|local", help="Run on a Dask cluster. The input and output are then Parquet."
)
test_option = click.option(
    "--test", metavar="FILE", help="Score against these labels. The model never sees them."
)
save_model_option = click.option(
    "--save-model", metavar="FILE", help="Keep the model, for `nodewise predict`."
)
