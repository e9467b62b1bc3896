"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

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
test_option = click.option(
    "--test", metavar="FILE", help="Score against these labels. The model never sees them."
)
save_model_option = click.option(
    "--save-model", metavar="FILE", help="Keep the model, for `nodewise predict`."
)


class Cluster(NamedTuple):
    address: str
    scratch: str | None


def cluster_option(command: Callable[..., Any]) -> Callable[..., Any]:
    """Add --cluster and --scratch to a command, which receives them as ``cluster``."""

    @click.option(
        "--cluster",
        metavar="ADDRESS|local",
        help="Run on a Dask cluster. The input and output are then Parquet, in folders or object stores.",
    )
    @click.option(
        "--scratch", metavar="FOLDER|URL", help="For a cluster's temporary files.  [default: beside OUT]"
    )
    @functools.wraps(command)
    def with_cluster(cluster: str | None, scratch: str | None, **others: Any) -> Any:
        if scratch and not cluster:
            raise click.UsageError("--scratch is for --cluster.")
        if cluster == "local":
            from nodewise.cluster.launcher import import_ahead

            import_ahead()
        return command(cluster=Cluster(cluster, scratch) if cluster else None, **others)

    return with_cluster
