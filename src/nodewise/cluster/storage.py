"""Files that the client and every worker can reach: in a shared folder, or in an object store."""

import atexit
import functools
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
from pyarrow import fs

from nodewise.errors import InputError, option
from nodewise.io.databases.address import is_url
from nodewise.io.object_stores import ObjectUrl


@dataclass(frozen=True)
class Location:
    """A file or folder. Neither its text nor its repr holds a credential."""

    name: PurePosixPath
    """The absolute path, or the key within the bucket."""
    store: ObjectUrl | None = None

    @staticmethod
    def of(source: "str | os.PathLike[str] | Location") -> "Location":
        if isinstance(source, Location):
            return source
        if (url := ObjectUrl.of(source)) is not None:
            return Location(PurePosixPath("/", url.key), replace(url, key=""))
        if is_url(source):
            raise InputError(
                "A cluster takes files, folders, and URLs that start with s3://, gs:// or abfs://."
            )
        return Location(PurePosixPath(Path(source).expanduser().resolve().as_posix()))

    def __str__(self) -> str:
        return str(self.name if self.store is None else replace(self.store, key=str(self.name)[1:]))

    def __truediv__(self, name: str) -> "Location":
        return replace(self, name=self.name / name)

    @property
    def parent(self) -> "Location":
        return replace(self, name=self.name.parent)

    @property
    def system(self) -> Any:
        """Arrow's file system. Each process makes its own, with the credentials of its own environment."""
        return _file_system(self.store)[0]

    @property
    def path(self) -> str:
        """Where it is within ``system``."""
        return f"{_file_system(self.store)[1]}{self.name}".rstrip("/") or "/"

    def is_within(self, other: "Location") -> bool:
        return str(self.store) == str(other.store) and self.name.is_relative_to(other.name)

    @contextmanager
    def reached(self) -> Iterator[None]:
        """Turn a failure to read or write into a message that names the place."""
        try:
            yield
        except OSError as error:
            if self.store is None:
                cause = os.strerror(error.errno) if error.errno else str(error)
                remedy = "Check the path. The client and every worker must see it under the same name."
            else:
                cause = self.store.without_secrets(str(error))
                remedy = "Check the address, and the credentials of the client and of every worker."
            raise InputError(f"{self}: {cause.strip(' .')}. {remedy}") from None

    def kind(self) -> Any:
        """A ``pyarrow.fs.FileType``."""
        with self.reached():
            return self.system.get_file_info(self.path).type

    def contents(self) -> list[str]:
        """The names directly within a folder."""
        with self.reached():
            found = self.system.get_file_info(fs.FileSelector(self.path, allow_not_found=True))
            return sorted(entry.base_name for entry in found)

    @contextmanager
    def opened(self) -> Iterator[Any]:
        with self.reached(), self.system.open_input_file(self.path) as file:
            yield file

    @contextmanager
    def created(self) -> Iterator[Any]:
        """A scratch file to write. A task that runs twice never shows a reader half of it."""
        draft = self if self.store else self.parent / f".{secrets.token_hex(8)}"
        with self.reached():
            with self.system.open_output_stream(draft.path, compression=None) as file:
                yield file
            if draft != self:
                self.system.move(draft.path, self.path)

    def upload(self, file: Path) -> None:
        """In a store, the object appears once all of it has arrived."""
        with self.reached():
            fs.copy_files(str(file), self.path, fs.LocalFileSystem(), self.system)

    def download(self, file: Path) -> None:
        with self.reached():
            fs.copy_files(self.path, str(file), self.system, fs.LocalFileSystem())

    def make_folder(self) -> None:
        with self.reached():
            self.system.create_dir(self.path, recursive=self.store is not None)

    def remove_folder(self) -> None:
        with suppress(OSError):
            self.system.delete_dir(self.path)


class Scratch:
    """A hidden folder, removed when this is closed or forgotten, or else when the program ends."""

    def __init__(self, parent: Location) -> None:
        self.folder = parent / f".nodewise-{secrets.token_hex(6)}"
        try:
            self.folder.make_folder()
        except InputError as error:
            raise InputError(f"{error} For temporary files elsewhere, pass {option('scratch')}.") from None
        # Not weakref.finalize: at exit, that may run after Arrow has shut its S3 client down.
        atexit.register(remove := functools.partial(Location.remove_folder, self.folder))
        self._remove: Any = remove

    def close(self) -> None:
        if (remove := vars(self).pop("_remove", None)) is not None:
            atexit.unregister(remove)
            with suppress(pa.ArrowException):
                remove()

    __del__ = close


@functools.cache
def _file_system(store: ObjectUrl | None) -> tuple[Any, str]:
    if store is None:
        return fs.LocalFileSystem(), ""
    try:
        system, root = fs.FileSystem.from_uri(store.for_arrow())
    except (OSError, pa.ArrowException) as error:
        raise InputError(
            f"{store} cannot be opened: {store.without_secrets(str(error))}. Check the address."
        ) from None
    return system, root.rstrip("/")
