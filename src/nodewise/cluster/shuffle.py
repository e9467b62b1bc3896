"""Moving rows between workers by way of the scratch folder, where they outlive a worker's crash."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa

from nodewise.cluster.storage import Location
from nodewise.compute.jit import kernel
from nodewise.compute.types import Array
from nodewise.data.arrow import Cells, whole
from nodewise.io.tables.cells import keys_of

ID = "nodewise id"
_SPACE, _POINT, _ZERO = b" .0"


@dataclass(frozen=True)
class Shuffle:
    """A file for each sender, with a record batch for each receiver. Sending again does no harm."""

    scratch: Location
    name: str
    senders: int
    receivers: int

    def send(self, sender: int, table: Any, receivers: Array | None = None) -> None:
        """``receivers`` has one for each row; by default the first. Rows keep their order."""
        rows = pa.record_batch([whole(column) for column in table.columns], table.column_names)
        ends = np.full(self.receivers, len(rows))
        if receivers is not None:
            narrow = receivers.astype(np.min_scalar_type(self.receivers), copy=False)  # sorts by radix
            rows = rows.take(np.argsort(narrow, kind="stable"))
            ends = np.cumsum(np.bincount(narrow, minlength=self.receivers))
        with self._file(sender).created() as file, pa.ipc.new_file(file, rows.schema) as writer:
            for start, stop in pairwise([0, *ends.tolist()]):
                writer.write_batch(rows[start:stop])

    def received_from(self, sender: int, receiver: int = 0) -> Any:
        with self._file(sender).opened() as file:
            return pa.table(pa.ipc.open_file(file).get_batch(receiver))

    def received(self, receiver: int) -> list[Any]:
        return [self.received_from(sender, receiver) for sender in range(self.senders)]

    def _file(self, sender: int) -> Location:
        return self.scratch / f"{self.name}-{sender}"


def owners(ids: Cells, count: int) -> Array:
    """The bucket of each id, out of ``count``."""
    text = whole(keys_of(ids)).cast(pa.large_string())
    _, offsets, data = text.buffers()
    out = np.empty(len(text), np.int32)
    arrays = (
        np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset),
        np.frombuffer(data or b"", "u1"),
    )
    for array in arrays:
        array.flags.writeable = False  # or Numba would compile once for each kind
    _hash(*arrays, count, out)
    return out


@kernel
def _hash(offsets: Array, data: Array, count: int, out: Array) -> None:
    """Blind to case, spaces, leading zeros and a final .0, so that ids spelt two ways meet in a note."""
    for at in range(len(out)):
        start, stop = offsets[at], offsets[at + 1]
        if stop - start > 2 and data[stop - 2] == _POINT and data[stop - 1] == _ZERO:
            stop -= 2
        while start < stop and data[start] == _ZERO:
            start += 1
        state = np.uint64(0)
        for place in range(start, stop):
            if data[place] != _SPACE:
                state = (state ^ np.uint64(data[place] | 32)) * np.uint64(0x9E3779B97F4A7C15)
                state ^= state >> np.uint64(29)
        out[at] = ((state >> np.uint64(32)) * np.uint64(count)) >> np.uint64(32)
