"""``nodewise label`` as a process of its own, and the check that killing it loses nothing."""

import itertools
import random
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx
import pandas as pd

from nodewise.io.store import read_labels


@contextmanager
def label_server(*arguments):
    """Yields the process, with the page's ``address``. It is killed at the end."""
    command = [sys.executable, "-m", "nodewise", "label", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            process.address = process.stdout.readline().strip()
            assert process.address.startswith("http://127.0.0.1:")
            yield process
        finally:
            process.kill()


def kill_while_labelling(folder, kills, seed=0):
    """Label at full speed, kill at a random moment, start again.

    Returns the numbers of confirmed labels, of those lost, and of kills that fell within a write.
    """
    rng, edges, store = random.Random(seed), folder / "ring.csv", folder / "killed.db"
    size = 400 * kills
    pd.DataFrame({"source": range(size), "target": [*range(1, size), 0]}).to_csv(edges, index=False)
    confirmed, lost, within_a_write = {}, set(), 0
    for _ in range(kills):
        with (
            label_server(edges, "--store", store, "--method", "ctk-a", "--strategy", "random") as server,
            httpx.Client(base_url=f"{server.address}api/", trust_env=False, timeout=60) as client,
        ):
            try:
                answer = client.post("next", json={"tab": "t"})
                for count in itertools.count():
                    card, label = answer.json()["card"], rng.choice("abc")
                    fields = {"node": card["node"], "label": label, "was": None, "sure": True, "way": "next"}
                    answer = client.post("decide", json=fields | {"tab": "t"}).raise_for_status()
                    confirmed[card["id"]] = label
                    if count == 0:
                        threading.Timer(rng.uniform(0, 0.3), server.kill).start()
            except httpx.TransportError:
                server.wait()
        within_a_write += store.with_name(f"{store.name}-journal").exists()
        kept = read_labels(store)
        lost |= {node for node, label in confirmed.items() if kept.get(node) != label}
    return len(confirmed), len(lost), within_a_write
