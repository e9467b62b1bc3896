"""Blocks saved to the scratch folder, which bound what Dask must redo when it loses a worker."""

import secrets
import weakref
from typing import Any

import numpy as np
import scipy.sparse as sp

from nodewise.cluster.storage import Location
from nodewise.cluster.workers import Workers


class Checkpoint:
    """Every block that would be made again from it holds it. Once none does, it is deleted."""


class Checkpoints:
    def __init__(self, workers: Workers, scratch: Location) -> None:
        self._workers, self._scratch = workers, scratch
        self._saved: dict[Location, weakref.ref[Checkpoint]] = {}

    def save(self, futures: list[Any]) -> tuple[list[Any], Checkpoint]:
        """Futures of the same parts that depend on nothing but the files."""
        workers, folder = self._workers, self._scratch / f"checkpoint-{secrets.token_hex(8)}"

        def write(partition: int, part: Any) -> None:
            with (folder / str(partition)).created() as file:
                csr = sp.issparse(part)
                for array in (part.data, part.indices, part.indptr, part.shape) if csr else (part,):
                    np.save(file, array, allow_pickle=False)

        def read(partition: int, _: int) -> Any:
            with (folder / str(partition)).opened() as file:
                arrays = []
                while file.tell() < file.size():
                    arrays.append(np.load(file))
            return arrays[0] if len(arrays) == 1 else sp.csr_array(tuple(arrays[:3]), tuple(arrays[3]))

        folder.make_folder()
        self._saved[folder] = weakref.ref(checkpoint := Checkpoint())
        workers.wait_for(workers.each("save", write, futures))
        workers.replace_lost()
        return workers.each("load", read, range(len(futures))), checkpoint

    def delete_unused(self) -> None:
        for folder in [folder for folder, held in self._saved.items() if held() is None]:
            del self._saved[folder]
            folder.remove_folder()
