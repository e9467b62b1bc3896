"""Numbering millions of short texts.

A hash table of that size is bound by cache misses. Here a batch of texts is hashed and their slots are
prefetched, so that the misses overlap. A slot holds a text's first 16 bytes and its length,
which settle most comparisons without a second miss.
"""

from collections.abc import Sequence

import numpy as np

from nodewise.compute.jit import kernel
from nodewise.compute.rows.disk import aligned_empty
from nodewise.compute.rows.simd import prefetch
from nodewise.compute.rows.threads import in_parallel, thread_count
from nodewise.compute.types import Array

_BATCH = 64
_PIECE = 2**18
_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_LOW = np.uint64(2**32 - 1)


@kernel
def _number(
    offsets: Array, data: Array, words: Array, slots: Array, ends: Array, texts: Array, count: int, out: Array
) -> int:
    """A slot is two words of text, the length beside the number plus one, and the hash."""
    mask = np.uint64(len(slots) - 1)
    keys = np.empty((_BATCH, 3), np.uint64)
    for first in range(0, len(out), _BATCH):
        size = min(_BATCH, len(out) - first)
        for at in range(size):
            start, stop = offsets[first + at], offsets[first + at + 1]
            state = np.uint64(stop - start)
            keys[at, 0] = keys[at, 1] = 0
            for place in range(start, stop, 8):
                near = min(place, len(words) - 1)
                word = words[np.uint64(near)] >> np.uint64(8 * (place - near))
                word <<= np.uint64(8 * max(0, 8 - (stop - place)))  # drops the next text's bytes
                if place - start < 16:
                    keys[at, (place - start) >> 3] = word
                state = (state ^ word) * _MIX
                state ^= state >> _HALF
            state *= _MIX
            keys[at, 2] = state ^ (state >> _HALF)
            prefetch(slots, 4 * np.int64(keys[at, 2] & mask))
            prefetch(slots, 4 * np.int64(keys[at, 2] & mask) + 4)
        for at in range(size):
            start, length = offsets[first + at], offsets[first + at + 1] - offsets[first + at]
            slot = keys[at, 2] & mask
            while slots[slot, 2]:
                same = slots[slot, 0] == keys[at, 0] and slots[slot, 1] == keys[at, 1]
                if same and slots[slot, 3] == keys[at, 2] and slots[slot, 2] >> _HALF == np.uint64(length):
                    for byte in range(16, length):
                        if data[start + byte] != texts[ends[np.int64(slots[slot, 2] & _LOW) - 1] + byte]:
                            same = False
                    if same:
                        break
                slot = (slot + np.uint64(1)) & mask
            if not slots[slot, 2]:
                for byte in range(length):
                    texts[ends[count] + byte] = data[start + byte]
                ends[count + 1] = ends[count] + length
                count += 1
                slots[slot, 0], slots[slot, 1], slots[slot, 3] = keys[at, 0], keys[at, 1], keys[at, 2]
                slots[slot, 2] = (np.uint64(length) << _HALF) | np.uint64(count)
            out[first + at] = np.int64(slots[slot, 2] & _LOW) - 1
    return count


@kernel
def _move(slots: Array, larger: Array) -> None:
    mask = np.uint64(len(larger) - 1)
    for old in range(len(slots)):
        if slots[old, 2]:
            slot = slots[old, 3] & mask
            while larger[slot, 2]:
                slot = (slot + np.uint64(1)) & mask
            for word in range(4):
                larger[slot, word] = slots[old, word]


def _empty_slots(count: int) -> Array:
    slots = aligned_empty((count, 4), np.uint64)
    slots.fill(0)
    return slots


def number_texts(chunks: Sequence[tuple[Array, Array]]) -> tuple[Array, Array, Array]:
    """Number texts in order of appearance. Each chunk is offsets into bytes, as Arrow keeps them.

    Returns the distinct texts' offsets and bytes, and the number of every text.
    """
    if thread_count() == 1 or len(chunks) < 2:
        return _number_chunks(chunks)
    # Each half has a table of its own, so more threads would cost more memory than they save time.
    halves = list(in_parallel(_number_chunks, [chunks[: len(chunks) // 2], chunks[len(chunks) // 2 :]]))
    ends, texts, merged = _number_chunks([half[:2] for half in halves])
    return ends, texts, np.concatenate([halves[0][2], merged[len(halves[0][0]) - 1 :].take(halves[1][2])])


def _number_chunks(chunks: Sequence[tuple[Array, Array]]) -> tuple[Array, Array, Array]:
    total = sum(len(offsets) - 1 for offsets, _ in chunks)
    # Sized for the worst case, in which all texts differ. Pages that stay untouched take no memory.
    texts = np.empty(sum(int(offsets[-1] - offsets[0]) for offsets, _ in chunks), np.uint8)
    ends, codes = np.zeros(total + 1, np.int64), np.empty(total, np.int32)
    slots, count, done = _empty_slots(2 * _PIECE), 0, 0
    for offsets, data in chunks:
        data = data if len(data) >= 8 else np.frombuffer(data.tobytes().ljust(8), np.uint8)
        data = data.view()
        data.flags.writeable = False  # or Numba would compile once for each kind
        words = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))  # the eight bytes from every place
        for first in range(0, len(offsets) - 1, _PIECE):
            piece = offsets[first : first + _PIECE + 1].astype(np.int64)
            if count + _PIECE > 0.7 * len(slots):
                slots, smaller = _empty_slots(len(slots) * (4 if len(slots) == 2 * _PIECE else 2)), slots
                _move(smaller, slots)
            count = _number(
                piece, data, words, slots, ends, texts, count, codes[done : done + len(piece) - 1]
            )
            done += len(piece) - 1
    return ends[: count + 1].copy(), texts[: ends[count]].copy(), codes
