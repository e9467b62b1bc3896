"""``nodewise demo``: the main job on a made-up network."""

import itertools
import shlex
import tempfile
from pathlib import Path

import click

from nodewise.cli.data import Data
from nodewise.errors import InputError
from nodewise.io.write.atomic import atomic_path


@click.command("demo")
@click.argument(
    "folder", metavar="[DIR]", default="nodewise-demo", type=click.Path(file_okay=False, path_type=Path)
)
def command(folder: Path) -> None:
    """Write an example network, classify it and write the report.

    The files go to DIR, by default nodewise-demo. No file that is there already is changed.
    """
    from nodewise.api.classify import classify
    from nodewise.io.databases.example import shop_file
    from nodewise.io.example import customers, other_labels
    from nodewise.io.write.tables import write_result
    from nodewise.report import write_report

    edges, nodes, truth = customers()
    value, interests = other_labels(edges, nodes, truth)
    tables = {"edges.csv": edges, "nodes.csv": nodes, "value.csv": value, "interests.csv": interests}
    contents = {
        folder / name: table.to_csv(index=False, lineterminator="\n").encode()
        for name, table in tables.items()
    }
    for path, content in contents.items():
        if not _is_free(path, content):
            raise InputError(
                f"{path} is not the demo's own file, and is left as it is. Name another folder: "
                "nodewise demo DIR"
            )
    folder.mkdir(parents=True, exist_ok=True)
    graph, table, numbers, tags = (_save(path, content) for path, content in contents.items())
    click.echo(f"Wrote {graph} and {table}: {len(nodes):,} made-up customers and who calls whom.", err=True)
    shop = _save(folder / "shop.sqlite", shop_file())
    click.echo(f"{numbers} and {tags} hold a number and tags to try next, and {shop} a database.\n", err=True)

    data = Data(str(graph), str(table), target="segment")
    network, labels = data.load()
    prediction = classify(network, labels)
    data.finish(prediction)
    with tempfile.TemporaryDirectory() as scratch:
        made = [Path(scratch, "predictions.csv"), Path(scratch, "report.html")]
        write_result(prediction.to_frame(), made[0])
        write_report(prediction, made[1])
        predictions, report = (_save(folder / path.name, path.read_bytes()) for path in made)

    hidden = prediction.sources != "given"
    accuracy = (prediction.labels == truth[network.ids].to_numpy())[hidden].mean()
    again = shlex.join(
        ["nodewise", "classify", str(graph), str(table), "--target", "segment", "-o", "out.csv"]
    )
    click.echo(
        f"\nTrue accuracy on the {hidden.sum():,} hidden segments: {accuracy:.1%}. "
        f"Estimated without seeing them: {prediction.estimated_accuracy:.1%}.\n"
        f"The predictions are in {predictions}. Open {report} in a browser.\n\n"
        f"To run this again, or on your own files:\n  {again}"
    )


def _is_free(path: Path, content: bytes) -> bool:
    return not path.exists() or (path.is_file() and path.read_bytes() == content)


def _save(path: Path, content: bytes) -> Path:
    """Write under this name or, if a different file has it, under a numbered one."""
    names = itertools.chain(
        [path], (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    )
    free = next(name for name in names if _is_free(name, content))
    if not free.exists():
        with atomic_path(free) as temporary:
            temporary.write_bytes(content)
    return free
