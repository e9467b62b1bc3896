import os
import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import pytest
from graphs import planted

from nodewise import InputError, Network
from nodewise.evaluation import runner
from nodewise.evaluation.fingerprint import fingerprint
from nodewise.evaluation.runner import run_all


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("NODEWISE_THREADS", "1")
    return tmp_path / "cache"


def noted_product(shared, task):
    folder, factor = shared
    if task == 3 and (folder / "stop").exists():
        raise KeyboardInterrupt
    with (folder / "calls").open("a") as calls:
        calls.write(str(task))
    return {"product": np.int64(factor * task)}


def products(folder, factor=2, **options):
    return [row["product"] for row in run_all(noted_product, (folder, factor), range(5), "", **options)]


def test_an_interrupted_job_resumes_by_default_and_leaves_nothing(tmp_path, cache):
    (tmp_path / "stop").touch()
    with pytest.raises(KeyboardInterrupt):
        products(tmp_path)
    (tmp_path / "stop").unlink()
    assert products(tmp_path) == [0, 2, 4, 6, 8]
    assert (tmp_path / "calls").read_text() == "01234"
    assert not list(cache.rglob("*.jsonl"))


def test_a_journal_survives_a_torn_line_and_never_mixes_settings(tmp_path):
    journal = tmp_path / "runs.jsonl"
    products(tmp_path, resume=journal)
    journal.write_text(journal.read_text()[:-4])
    assert products(tmp_path, resume=journal) == [0, 2, 4, 6, 8]
    assert products(tmp_path, 3, resume=journal) == [0, 3, 6, 9, 12]
    assert products(tmp_path, resume=journal) == [0, 2, 4, 6, 8]
    assert (tmp_path / "calls").read_text() == "01234" + "4" + "01234"


def test_another_file_is_not_taken_for_a_journal(tmp_path):
    (other := tmp_path / "nodes.csv").write_text("id\n1\n")
    with pytest.raises(InputError, match="not a journal"):
        products(tmp_path, resume=other)
    assert other.read_text() == "id\n1\n"


def test_fingerprints_follow_data_and_code():
    adjacency, features, _ = planted(30)
    table = pd.DataFrame(features).assign(city="Oslo")
    used = Network(adjacency, table)
    assert used.bare.links.nnz
    assert fingerprint(used) == fingerprint(Network(adjacency, table))
    others = [Network(adjacency * 2, table), Network(adjacency, table.assign(city="Rome")), used.bare]
    assert len({fingerprint(network) for network in [used, *others]}) == 4

    def own(source):
        exec(f"class Own:\n def fit(self): return {source}", scope := {"__name__": "__main__", "limit": 1})
        return scope["Own"]()

    assert fingerprint(own("limit + 1")) == fingerprint(own("limit + 1")) != fingerprint(own("limit + 2"))
    assert fingerprint(threading.Lock()) != fingerprint(threading.Lock())


SCRIPT = """
import dataclasses, os, pathlib, time
from nodewise.evaluation.fingerprint import fingerprint
from nodewise.evaluation.runner import run_all

@dataclasses.dataclass(frozen=True)
class Own:
    power: int = 2

    def __call__(self, task):
        pathlib.Path(f"{os.getpid()}.seen").touch()
        deadline = time.time() + 60
        while len(list(pathlib.Path().glob("*.seen"))) < 2 and time.time() < deadline:
            time.sleep(0.05)
        return task**self.power

print(fingerprint(Own()), run_all(lambda own, task: own(task), Own(), range(4), "", resume="runs.jsonl"))
"""


def test_a_script_without_a_guard_shares_its_own_class_and_resumes_in_a_new_session(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    options = {"cwd": tmp_path, "env": os.environ | {"NODEWISE_THREADS": "2"}, "text": True}
    first, second = (subprocess.check_output([sys.executable, "script.py"], **options) for _ in range(2))
    assert first == second
    assert first.endswith("[0, 1, 4, 9]\n")
    assert len(list(tmp_path.glob("*.seen"))) == 2


def test_a_helper_that_is_replaced_for_its_growth_gets_the_job_again(tmp_path, monkeypatch, recwarn):
    monkeypatch.setenv("NODEWISE_THREADS", "2")
    monkeypatch.setattr(runner, "_SECONDS_BEFORE_HELP", 0)

    def work(parent, task):
        deadline = time.time() + 60
        while os.getpid() == parent and not (tmp_path / "1").exists() and time.time() < deadline:
            time.sleep(0.05)
        if task == 2:
            runner.views = np.ones(45_000_000)
            time.sleep(1.1)  # loky looks for leaks once a second
        (tmp_path / str(task)).touch()
        return os.getpid()

    here, replacement, grown, first = run_all(work, os.getpid(), range(4), "", keys=list("abcd"))
    assert here == os.getpid() != replacement != grown == first != here
    assert not recwarn


def test_a_cluster_gives_the_same_results():
    distributed = pytest.importorskip("distributed")
    loopback = {"protocol": "tcp://", "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.Client(processes=False, n_workers=2, **loopback) as client:
        found = run_all(lambda shared, task: shared + task[1], 10, [(abs, -1), (abs, -2)], "", cluster=client)
    assert found == [9, 8]
