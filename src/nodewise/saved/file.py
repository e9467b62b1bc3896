"""The model file: a zip archive of one JSON document and NumPy arrays. Nothing in it is ever run."""

import functools
import json
import os
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from nodewise.compute import memory
from nodewise.compute.types import Array
from nodewise.errors import InputError
from nodewise.io.write.atomic import atomic_path
from nodewise.io.write.tables import check_output
from nodewise.saved.contents import Contents
from nodewise.saved.records import Packer, unpack

FORMAT, VERSION = "nodewise model", 1
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, LookupError, TypeError, RuntimeError)
_HEADER, _RECORDS = "format.json", "records.json"


def check_destination(path: str | os.PathLike[str], inputs: Iterable[Path] = ()) -> None:
    """Only an earlier model is ever replaced."""
    check_output(path := Path(path), inputs, ("",))
    if path.is_file() and path.stat().st_size and path.suffix != ".nw" and not is_model(path):
        raise InputError(f"{path} is no model, and is left as it is. Choose another name, such as model.nw.")


def is_model(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    with zipfile.ZipFile(path) as archive:
        return {_HEADER, _RECORDS} <= set(archive.namelist())


def write_model(contents: Contents, path: str | os.PathLike[str]) -> None:
    check_destination(path)
    (packer := Packer()).pack(contents)
    documents = {_HEADER: {"format": FORMAT, "version": VERSION}, _RECORDS: packer.records}
    with atomic_path(path) as temporary, zipfile.ZipFile(temporary, "w") as archive:
        for name, document in documents.items():
            archive.writestr(zipfile.ZipInfo(name), json.dumps(document), zipfile.ZIP_DEFLATED)
        for number, array in enumerate(packer.arrays):
            with archive.open(zipfile.ZipInfo(f"arrays/{number}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def read_model(path: str | os.PathLike[str]) -> Contents:
    if not Path(path).is_file():
        raise InputError(f"There is no model file {os.fspath(path)}.")
    try:
        with zipfile.ZipFile(path) as archive:
            return _contents(archive, os.fspath(path))
    except InputError:
        raise
    except (*DAMAGE, OSError) as error:
        if isinstance(error, PermissionError):
            raise
        raise InputError(f"{os.fspath(path)} is no nodewise model, or is damaged. Save it again.") from error


def _contents(archive: zipfile.ZipFile, name: str) -> Contents:
    memory.require(sum(member.file_size for member in archive.infolist()), f"The model {name}")
    header = json.loads(archive.read(_HEADER))
    if header["format"] != FORMAT:
        raise ValueError("another format")
    if header["version"] > VERSION:
        raise InputError(
            f"{name} has format version {header['version']}, and this nodewise reads up to {VERSION}. "
            "Upgrade nodewise."
        )

    @functools.cache
    def array(number: int) -> Array:
        with archive.open(f"arrays/{number}.npy") as member:
            values: Array = np.lib.format.read_array(member, allow_pickle=False)
            member.read()  # the checksum is tested at the end
        return values

    if not isinstance(contents := unpack(json.loads(archive.read(_RECORDS)), array), Contents):
        raise ValueError("no model")
    return contents
