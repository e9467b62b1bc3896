import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nodewise.io.databases.example import shop as make_shop

PASSWORD = "s3cr@t/w#rd"


@pytest.fixture
def shop():
    tables = make_shop(80)
    del tables["quarters"]
    return tables


@pytest.fixture
def columns():
    """Every aggregate and term of a network, as one frame by id."""

    def columns(network):
        parts = [
            pd.DataFrame(
                m.values if m.kind == "aggregates" else m.values.toarray(), network.ids, list(m.names)
            )
            for m in network.features.matrices
        ]
        return pd.concat(parts, axis=1)

    return columns


@pytest.fixture
def dense():
    """A relation, multiplied out."""
    return lambda network, relation: relation.multiply(network.rows, np.eye(len(network), dtype=np.float32))


@pytest.fixture(scope="session")
def postgres():
    """The URL of the tests' own server on loopback, with its password as people type it."""
    pytest.importorskip("adbc_driver_postgresql", reason="needs nodewise[sql]")
    found = [*Path("/usr/lib/postgresql").glob("*/bin/initdb"), *filter(None, [shutil.which("initdb")])]
    if not found:
        pytest.skip("PostgreSQL is not installed: there is no initdb")
    tools, user = Path(found[0]).resolve().parent, "nobody" if os.getuid() == 0 else None  # it refuses root
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, data = probe.getsockname()[1], f"{folder}/data"
        probe.close()
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(tool, *arguments):
            subprocess.run(
                [tools / tool, "-D", data, *arguments], user=user, cwd=folder, check=True, capture_output=True
            )

        run(
            "initdb",
            "-U",
            "ann",
            "-A",
            "scram-sha-256",
            "--pwfile",
            "password",
            "-E",
            "UTF8",
            "--no-locale",
            "-N",
        )
        run("pg_ctl", "-w", "-l", "log", "-o", f"-h 127.0.0.1 -p {port} -k {folder} -F", "start")
        try:
            yield f"postgresql://ann:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-m", "immediate", "stop")
