"""Blocks move to disk when memory is short, and nothing else changes."""

import gc
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from graphs import planted

import nodewise as nw
from nodewise.compute import memory
from nodewise.compute.rows import disk
from nodewise.compute.rows.partitions import LocalRows

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.fixture
def room(monkeypatch, tmp_path):
    """Call it with the bytes of memory that blocks may have. Its files are in ``tmp_path``."""
    monkeypatch.setattr(disk, "_folder", lambda: str(tmp_path))
    monkeypatch.setattr(disk, "_pages", [])
    for name, value in {"LARGE": 4096, "SPARE": 0, "_SPARE_A_ROW": 0}.items():
        monkeypatch.setattr(disk, name, value)

    def limit(size):
        def available():
            return size - sum(len(pages) for pages in disk._alive() if not pages.on_disk)

        monkeypatch.setattr(memory, "available", available)

    return limit


def files_mapped(folder):
    return Path("/proc/self/maps").read_text().count(str(folder))


def test_the_stalest_block_moves_keeps_its_values_and_frees_its_file(room, tmp_path):
    room(2.5 * 4 * 40_000)
    rows = LocalRows(40_000)
    first, second = (rows.map(lambda span, k=k: k * np.float32(span)) for k in (1, 2))
    view, third = second[5:], rows.map(lambda _, part: part + 1, first)
    assert [disk.is_on_disk(block) for block in (first, second, third)] == [False, True, False]
    assert files_mapped(tmp_path) == 1
    np.testing.assert_array_equal(view, 2 * np.arange(5, 40_000))
    np.testing.assert_array_equal(rows.take(second, np.array([39_999, 3, -2, 3])), [79_998, 6, 79_996, 6])
    del second, view
    gc.collect()
    assert not files_mapped(tmp_path)


def test_the_process_stays_small(room, monkeypatch):
    monkeypatch.setattr(disk, "LARGE", 2**20)
    room(0)
    rows, before = LocalRows(2**20), psutil.Process().memory_info().rss
    blocks = [rows.map(lambda span: np.ones((len(span), 16), np.float32)) for _ in range(6)]
    assert rows.sum(lambda _, *parts: sum(part.sum(dtype=float) for part in parts), *blocks) == 6 * 2**24
    assert psutil.Process().memory_info().rss - before < 0.5 * sum(block.nbytes for block in blocks)


def test_classify_gives_the_same_answers(room, tmp_path):
    adjacency, features, truth = planted(nodes=3200, classes=3)
    labels = {node: truth[node] for node in range(0, 3200, 80)}
    expected = nw.classify(nw.Network(adjacency, features), labels).probabilities
    room(6e6)
    prediction = nw.classify(nw.Network(adjacency, features), labels)
    assert files_mapped(tmp_path) > 3
    np.testing.assert_array_equal(prediction.probabilities, expected)


def test_what_neither_memory_nor_disk_holds_is_refused(room):
    room(1e15)
    with pytest.raises(nw.InputError, match="Set TMPDIR"):
        LocalRows(10).require_memory(2e15, "This")
    room(1e9)
    with pytest.raises(nw.InputError, match="with the rest on disk"):
        LocalRows(10).require_memory(2e10, "This")


@pytest.mark.parametrize(("text", "size"), [("3GB", 3e9), ("2.5 GiB", 2.5 * 2**30), ("2000m", 2e9)])
def test_the_limit_from_the_environment(monkeypatch, text, size):
    monkeypatch.setenv("NODEWISE_MEMORY", text)
    assert memory.available() <= max(0, size - 0.9 * psutil.Process().memory_info().rss)
    monkeypatch.setenv("NODEWISE_MEMORY", "8")
    with pytest.raises(nw.InputError, match="such as 8GB"):
        memory.available()
