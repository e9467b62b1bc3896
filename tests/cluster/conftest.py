import json
import os
import shutil
import socket
import subprocess
import time
from typing import NamedTuple

import pytest

from nodewise.cluster.connection import connect

# Set before any worker starts. An S3 client must never look for credentials or a region on the network.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@pytest.fixture(scope="package")
def client():
    with connect("local", 2) as client:
        yield client


class Server(NamedTuple):
    port: int
    key = "key-of-the-tests"
    secret = "sEcr3t/with+marks"

    def url(self, name, secret=None):
        query = f"region=us-east-1&scheme=http&endpoint_override=127.0.0.1:{self.port}"
        return f"s3://{self.key}:{secret or self.secret}@{name}?{query}"

    def files(self):
        from pyarrow.fs import S3FileSystem

        return S3FileSystem(
            access_key=self.key,
            secret_key=self.secret,
            region="us-east-1",
            endpoint_override=f"http://127.0.0.1:{self.port}",
            allow_bucket_creation=True,
        )


def _free_ports(count):
    probes = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [probe.getsockname()[1] for probe in probes]
    for probe in probes:
        probe.close()
    return ports


@pytest.fixture(scope="package", autouse=True)
def _seaweedfs(tmp_path_factory):
    """On loopback. It takes no writes for its first 15 seconds, so it starts before the other tests."""
    weed = shutil.which("weed")
    if weed is None:
        yield None
        return
    folder = tmp_path_factory.mktemp("seaweedfs")
    names = [f"{part}.port{grpc}" for part in ("s3", "master", "volume", "filer") for grpc in ("", ".grpc")]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    server = Server(ports["s3.port"])
    credentials = [{"accessKey": server.key, "secretKey": server.secret}]
    identity = {"name": "tests", "credentials": credentials, "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    command = [weed, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += ["-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.peers=none"]
    command += ["-master.volumeSizeLimitMB=64", "-volume.max=30", "-volume.minFreeSpace=0"]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, env={"HOME": str(folder)}) as process,
    ):
        try:
            yield server, process, folder / "log"
        finally:
            process.kill()


@pytest.fixture(scope="package")
def s3(_seaweedfs):
    """The server, with a bucket called data."""
    if _seaweedfs is None:
        pytest.skip("SeaweedFS is not installed: there is no weed on the PATH")
    server, process, log = _seaweedfs
    for _ in range(600):
        assert process.poll() is None, log.read_text()
        if f"http port {server.port}" in log.read_text():
            break
        time.sleep(0.1)
    server.files().create_dir("data")
    return server
