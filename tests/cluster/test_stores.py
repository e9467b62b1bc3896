"""Input, output and scratch in an S3-compatible server that the tests start on loopback."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from graphs import planted
from pyarrow.fs import FileSelector, FileType

import nodewise as nw
from nodewise.cli.main import main
from nodewise.cluster import rows
from nodewise.cluster.writing import write_folder
from nodewise.io.object_stores import ObjectUrl
from nodewise.methods.published.fusion import commute_time

ADJACENCY, _, TRUTH = planted(nodes=400, classes=2, degree=10, alike=0.9, signal=1.0)


@pytest.fixture(scope="module")
def objects(s3):
    """Puts a network in the store. Gives a function that lists the objects under a name."""
    files, arcs = s3.files(), ADJACENCY.tocoo()
    edges = pd.DataFrame({"source": arcs.row, "target": arcs.col})
    for part in range(2):
        edges[part::2].to_parquet(f"data/in/edges/part {part}.parquet", filesystem=files, index=False)
    nodes = pd.DataFrame({"id": range(len(TRUTH)), "age": TRUTH + 0.5})
    nodes.to_parquet("data/in/nodes.parquet", filesystem=files)
    with files.open_output_stream("data/in/labels.csv") as sheet:
        sheet.write(pd.DataFrame({"id": range(40), "label": TRUTH[:40]}).to_csv(index=False).encode())

    def listed(name):
        found = files.get_file_info(FileSelector(name, recursive=True, allow_not_found=True))
        return sorted(entry.path for entry in found if entry.type == FileType.File)

    return listed


def run(client, s3, command, *more, secret=None):
    inputs = [s3.url(f"data/in/{name}", secret) for name in ("edges", "nodes.parquet", "labels.csv")]
    arguments = [command, *inputs[:2], "--labels", inputs[2], "--cluster", client.scheduler.address, *more]
    result = CliRunner().invoke(main, arguments)
    assert not any(text in result.output for text in (s3.key, s3.secret[:6], secret or s3.key))
    return result


def test_from_store_to_store(client, s3, objects, monkeypatch):
    monkeypatch.setattr(rows, "LONGEST_CHAIN", 12)
    monkeypatch.setattr(commute_time, "ALPHAS", (0.2,))  # short walks, for speed
    monkeypatch.setattr(commute_time, "_TOLERANCE", 0.2)
    result = run(client, s3, "classify", "--method", "ctk-a", "-o", s3.url("data/run/out"))
    assert result.exit_code == 0, result.output
    assert "Wrote 400 rows to s3://data/run/out." in result.output
    assert objects("data/run") == ["data/run/out/prediction-00000.parquet"]  # and no scratch
    frame = pd.read_parquet("data/run/out", filesystem=s3.files()).sort_values("id")
    local = nw.classify(nw.Network(ADJACENCY > 0), dict(enumerate(TRUTH[:40])), "ctk-a")
    assert np.mean(frame.label.astype(int) == local.labels) > 0.99


def test_a_sheet_goes_to_the_store_but_never_over_the_labels(client, s3, objects):
    result = run(
        client, s3, "suggest", "--strategy", "random", "-n", "3", "-o", s3.url("data/sheets/next.csv")
    )
    assert result.exit_code == 0, result.output
    assert len(pd.read_csv(s3.files().open_input_file("data/sheets/next.csv"))) == 3
    assert "part of the input" in run(client, s3, "suggest", "-o", s3.url("data/in/labels.csv")).output
    assert "something else" in run(client, s3, "classify", "-o", s3.url("data/in")).output


def test_a_failed_write_leaves_the_old_output(client, s3, objects):
    network, _ = nw.read(s3.url("data/in/edges"), cluster=client, scratch=s3.url("data/tmp"))
    assert objects("data/tmp")
    assert s3.key not in f"{network.reading} {network.reading.facts} {network.sources}"
    write_folder(network, out := s3.url("data/kept"), lambda ids: pd.DataFrame({"id": ids}))
    with pytest.raises(ZeroDivisionError):
        write_folder(network, out, lambda ids: pd.DataFrame({"other": [1 / (7 not in set(ids))]}))
    assert sorted(pd.read_parquet("data/kept", filesystem=s3.files()).id) == list(range(400))


def test_failures_name_the_place_and_no_credential(client, s3, objects, tmp_path):
    out = ["-o", str(tmp_path / "out")]
    result = run(client, s3, "classify", *out, secret="wr0ng/one")
    assert result.exit_code == 2
    assert "s3://data/in/edges" in result.output
    assert "credentials" in result.output
    assert "s3://absent/" in run(client, s3, "classify", *out, "--scratch", s3.url("absent/tmp")).output
    assert "cannot be opened" in run(client, s3, "classify", "-o", s3.url("data/out") + "&tokn=hush").output
    result = CliRunner().invoke(main, ["classify", s3.url("data/in/edges"), "-o", "-"])
    assert "s3://data/in/edges is in an object store" in result.output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("s3://bucket/a b/ann@x.org", "s3://bucket/a b/ann@x.org"),
        ("s3a://KEY:se/cr+et@bucket/edges?region=x", "s3://bucket/edges"),
        ("s3://KEY:secret", "s3://"),
        (
            "abfss://box@account.dfs.core.windows.net/x?sig=secret",
            "abfss://box@account.dfs.core.windows.net/x",
        ),
    ],
)
def test_addresses_are_shown_without_secrets(url, shown):
    assert str(ObjectUrl.of(url)).rstrip("/") == shown.rstrip("/")
    assert "secret" not in repr(ObjectUrl.of(url))
