"""DATA, read on this machine or on a cluster's workers."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nodewise.cli.data import Data
from nodewise.data import GivenLabels, Network


@contextmanager
def opened(
    data: Data, output: str, cluster: str | None, partitioned: bool = False
) -> Iterator[tuple[Network, GivenLabels]]:
    """The network and labels, once it is clear that ``output`` can be written.

    With ``partitioned``, a cluster's workers write the output themselves.
    """
    if cluster and partitioned:
        from nodewise.cluster.writing import check_folder

        check_folder(Path(output), data.inputs)
    else:
        data.check_output(output)
    if cluster is None:
        yield data.load()
        return
    from nodewise.cluster.connection import connect

    with connect(cluster) as client:
        data.options |= {"cluster": client, "scratch": Path(output).resolve().parent}
        yield data.load()
