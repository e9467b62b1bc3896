"""What the process may use, and a cache that cannot be used."""

import importlib
import subprocess
import sys
from types import SimpleNamespace

import proclimits
import psutil
import pytest

import nodewise as nw
from nodewise.compute import memory
from nodewise.compute.rows import threads


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux enforces the limit")
def test_a_file_that_would_not_fit_under_ulimit_is_refused(tmp_path):
    (tmp_path / "g.net").write_text("*Vertices 20000000\n*Edges\n1 2\n")
    process = psutil.Process()
    before = process.rlimit(psutil.RLIMIT_AS)
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 2 * 10**9, before[1]))
    try:
        assert memory.available() <= 2 * 10**9
        with pytest.raises(nw.InputError, match="20,000,000 nodes, needs about"):
            nw.read(tmp_path / "g.net")
    finally:
        process.rlimit(psutil.RLIMIT_AS, before)


def test_a_containers_limits_count(monkeypatch):
    monkeypatch.setattr(proclimits, "get_memory_budget", lambda: SimpleNamespace(available=1000))
    monkeypatch.setattr(proclimits, "get_cpu_limit", lambda: 0.5)
    monkeypatch.setattr(threads, "_cpu_quota", threads._cpu_quota.__wrapped__)
    monkeypatch.setenv("NODEWISE_THREADS", "auto")
    assert (memory.available(), threads.thread_count()) == (1000, 1)
    monkeypatch.setenv("NODEWISE_THREADS", "3")
    assert threads.thread_count() == 3
    monkeypatch.setenv("NODEWISE_THREADS", "many")
    with pytest.raises(nw.InputError, match="NODEWISE_THREADS is 'many'"):
        threads.thread_count()


@pytest.mark.parametrize("extension", ["nbi", "nbc"])
def test_a_damaged_cache_is_compiled_again_and_mended(tmp_path, monkeypatch, extension):
    def run():
        sys.modules.pop("doubling", None)
        double = importlib.import_module("doubling").double
        return double(2), sum(double.stats.cache_hits.values())

    (tmp_path / "doubling.py").write_text(
        "from nodewise.compute.jit import kernel\n@kernel\ndef double(x): return 2 * x"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    assert run() == (4, 0)
    (cached,) = tmp_path.rglob(f"*.{extension}")
    cached.write_bytes(cached.read_bytes()[:40])
    assert (run(), run()) == ((4, 0), (4, 1))


def test_a_cached_kernel_runs_in_a_new_process_without_the_compiler(tmp_path):
    (tmp_path / "filling.py").write_text(
        "import sys, numpy\nfrom nodewise.compute.jit import kernel\n"
        "@kernel\ndef ones(count): return numpy.ones(count)\n"
        "print(ones(2), 'numba.np.random.generator_methods' in sys.modules)"
    )
    runs = [subprocess.check_output([sys.executable, tmp_path / "filling.py"], text=True) for _ in range(2)]
    assert [run.strip() for run in runs] == ["[1. 1.] True", "[1. 1.] False"]
