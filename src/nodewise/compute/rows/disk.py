"""Large blocks, which move to disk when memory runs short.

A block that moves keeps its address: a file with the same bytes is mapped over it. So it stays an ordinary
array, every result is the same, and nothing is slower while memory lasts.
"""

import ctypes
import functools
import itertools
import logging
import math
import mmap
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np
import psutil

from nodewise.compute import memory
from nodewise.compute.types import Array
from nodewise.errors import InputError

LARGE = 2**25
"""The bytes from which a block may move."""
SPARE, _SPARE_A_ROW = 2**29, 96
"""The bytes that are left for everything that is no block."""
_READ_AHEAD = 2**27
"""So much of the files may stay mapped, once it has been read."""
_BUSY_SHARE = 1 / 6
"""Of a job's blocks, what a product reads at random. From disk that would take days."""
_CACHE_LINE = 64
_MAP_FIXED = 0x10
_CAN_MOVE = os.name == "posix"


class _Pages(mmap.mmap):
    owner = 0
    """The thread that may move it, as only that one could be writing to it. None may while it is filled."""
    used = readers = 0
    on_disk = False


_pages: list[weakref.ref[_Pages]] = []  # no WeakSet: another thread may free a block during a loop over it
_clock, _lock = itertools.count(1), threading.RLock()
_least_resident = 0


def aligned_empty(shape: tuple[int, ...], dtype: np.dtype[np.generic] | type = np.float32) -> Array:
    """An array that starts on a cache line, so that reading a row touches as few lines as it can."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.empty(size + _CACHE_LINE, np.uint8)
    skip = -raw.ctypes.data % _CACHE_LINE
    return raw[skip : skip + size].view(dtype).reshape(shape)


def new_block(shape: tuple[int, ...], dtype: Any = np.float32, thread: int | None = None) -> Array:
    """Fill it, and pass it to ``filled``. Room is made by moving ``thread``'s stalest blocks."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < LARGE or not _CAN_MOVE:
        return aligned_empty(shape, dtype)
    needed = size + SPARE + _SPARE_A_ROW * shape[0]
    with _lock:
        release()
        for old in sorted(_movable(thread or threading.get_ident()), key=lambda pages: pages.used):
            if memory.available() >= needed:
                break
            _move(old)
        try:
            pages = _Pages(-1, size, mmap.MAP_PRIVATE)
        except OSError:
            raise MemoryError from None
        if memory.available() < needed:
            _move(pages, with_contents=False)
        elif hasattr(mmap, "MADV_HUGEPAGE") and Path("/sys/kernel/mm/transparent_hugepage").exists():
            pages.madvise(mmap.MADV_HUGEPAGE)
        _pages[:] = map(weakref.ref, [*_alive(), pages])
    return np.ndarray(shape, dtype, pages)


def filled(block: Array) -> Array:
    if (pages := _pages_of(block)) is not None:
        pages.owner, pages.used = threading.get_ident(), next(_clock)
    return block


def copied(values: Array) -> Array:
    """A C-contiguous copy that may move."""
    if values.nbytes < LARGE or values.dtype.hasobject:
        return np.array(values, order="C")
    copy, step = new_block(values.shape, values.dtype), max(1, LARGE * len(values) // values.nbytes)
    for start in range(0, len(values), step):
        copy[start : start + step] = values[start : start + step]
        release(_READ_AHEAD)
    return filled(copy)


@contextmanager
def in_memory(block: Array) -> Iterator[Array]:
    """The block, or a copy, that stays in memory meanwhile: it is to be read at random."""
    block = copied(block) if is_on_disk(block) else block
    if (pages := _pages_of(block)) is None:
        yield block
        return
    with _lock:
        pages.readers += 1
    try:
        yield block
    finally:
        with _lock:
            pages.readers, pages.used = pages.readers - 1, next(_clock)


def touch(*blocks: Any) -> None:
    """These are in use, so others move first."""
    for pages in filter(None, map(_pages_of, blocks)):
        pages.used = next(_clock)


def is_on_disk(block: Any) -> bool:
    return (pages := _pages_of(block)) is not None and pages.on_disk


def release(beyond: int = _READ_AHEAD) -> None:
    """Hand back to the system what has been read of the files, if the process has grown by so much."""
    global _least_resident
    if not _pages:
        return
    with _lock:
        if not (moved := [pages for pages in _alive() if pages.on_disk and not pages.readers]):
            return
        process = psutil.Process()
        _least_resident = min(_least_resident, resident := process.memory_info().rss)
        if resident - _least_resident >= beyond:
            for pages in moved:
                pages.madvise(mmap.MADV_DONTNEED)
            _least_resident = process.memory_info().rss


def require(size: float, what: str, remedy: str) -> None:
    """Refuse a job whose blocks would take ``size`` bytes, if memory and disk together cannot hold them."""
    if size < LARGE or size <= (free := memory.available()):
        return
    if not _CAN_MOVE or size > memory.addressable():
        memory.require(size, what, remedy)
        return
    with _lock:
        movable = sum(map(len, _movable(threading.get_ident())))
    if size * _BUSY_SHARE > free + movable:
        raise InputError(
            f"{what} needs about {size / 1e9:,.1f} GB of memory, or {size * _BUSY_SHARE / 1e9:,.1f} GB with "
            f"the rest on disk, and {(free + movable) / 1e9:,.1f} GB is free. {remedy}"
        )
    if size - free > (room := shutil.disk_usage(_folder()).free):
        raise InputError(
            f"{what} needs about {size / 1e9:,.1f} GB. Of memory {free / 1e9:,.1f} GB is free, and in "
            f"{_folder()} {room / 1e9:,.1f} GB. Set TMPDIR to a folder with more room. {remedy}"
        )


def _alive() -> list[_Pages]:
    return [pages for held in _pages.copy() if (pages := held()) is not None]


def _movable(thread: int) -> list[_Pages]:
    return [pages for pages in _alive() if pages.owner == thread and not (pages.on_disk or pages.readers)]


def _pages_of(block: Any) -> _Pages | None:
    while isinstance(block, np.ndarray):
        block = block.base
    return block if isinstance(block, _Pages) else None


def _folder() -> str:
    """/tmp is often memory itself."""
    is_open = "TMPDIR" not in os.environ and os.access("/var/tmp", os.W_OK)
    return "/var/tmp" if is_open else tempfile.gettempdir()


def _move(pages: _Pages, with_contents: bool = True) -> None:
    """The file has no name, so it goes with the block, or with the process however that ends."""
    _say_so(_folder())
    try:
        with tempfile.TemporaryFile(dir=_folder()) as file:
            if with_contents:
                file.write(pages)
            else:  # not a sparse file: a full disk would then kill the process
                for start in range(0, len(pages), LARGE):
                    file.write(bytes(min(LARGE, len(pages) - start)))
            file.flush()
            _map_over(pages, file)
    except OSError as error:
        raise InputError(
            f"Memory is short, and {_folder()} cannot take more: {error.strerror}. "
            "Set TMPDIR to a folder with more room."
        ) from None
    pages.on_disk = True


def _map_over(pages: _Pages, file: IO[bytes]) -> None:
    """Python's mmap cannot choose the address."""
    call, address = ctypes.CDLL(None, use_errno=True).mmap, np.frombuffer(pages, np.uint8).ctypes.data
    call.restype = ctypes.c_void_p
    call.argtypes = (
        ctypes.c_void_p,
        ctypes.c_size_t,
        ctypes.c_int,
        ctypes.c_int,
        ctypes.c_int,
        ctypes.c_int64,
    )
    access, flags = mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_SHARED | _MAP_FIXED
    if call(address, len(pages), access, flags, file.fileno(), 0) != address:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


@functools.cache
def _say_so(folder: str) -> None:
    logging.getLogger("nodewise").info("Memory is short, so some of the work is kept on disk, in %s.", folder)
