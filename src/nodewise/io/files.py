"""A file's bytes and text, within the limits."""

import gzip
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import chardet

from nodewise.compute import memory
from nodewise.errors import InputError, did_you_mean, option

MAX_BYTES = 16 * 2**30
MAX_EXPANSION = 500
"""Compressed data may grow this many times, once it is past ``FREE_EXPANSION`` bytes."""
FREE_EXPANSION = 2**28

_JUDGED_BYTES = 2**23
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
_NOT_WESTERN = re.compile(
    rb"[\xa1-\xff]{4,}|[\xc0-\xff]{3}|[\x81-\x9f](?:[\x80-\xff][\x81-\x9f][@-\xff]|[@-~][\x81-\x9f][\x80-\xff])"
)
_TOO_LARGE = "Use Parquet files on a cluster, or a part of the network."


def read_bytes(path: Path) -> bytes:
    """The file's content, unpacked if its name ends in ``.gz``."""
    try:
        check_size(path, path.stat().st_size)
        data = path.read_bytes()
    except FileNotFoundError:
        beside = [other.name for other in path.parent.glob("*")] if path.parent.is_dir() else []
        hint = did_you_mean(path.name, beside)
        raise InputError(
            f"{path}: there is no such file. {hint if '?' in hint else 'Check the path.'}"
        ) from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Name a file that you may read.") from None
    if not data:
        raise InputError(f"{path} is empty. Export it again.")
    return _unpacked(path, data) if path.suffix.lower() == ".gz" else data


def read_utf8(path: Path, encoding: str | None) -> tuple[bytes, str]:
    """The file's text as UTF-8 with LF line ends, and the encoding that it was in."""
    data, encoding = as_utf8(path, read_bytes(path), encoding)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in data else data, encoding


def as_utf8(path: Path, data: bytes, named: str | None) -> tuple[bytes, str]:
    encoding = (
        named or chardet.detect(data, max_bytes=_JUDGED_BYTES, include_encodings=_ENCODINGS)["encoding"]
    )
    if encoding is None:
        raise InputError(
            f"{path} is not a text file. Give it its proper extension, or name the {option('format')}."
        )
    encoding = "utf-8" if encoding == "ascii" else encoding.lower()
    advice = f"Name its {option('encoding')}, such as cp1251 (Cyrillic), cp932 (Japanese), gbk or cp1252."
    if not named and encoding.endswith("1252") and _is_other_script(data[:_JUDGED_BYTES]):
        raise InputError(f"{path} is neither UTF-8 nor Western European text. {advice}")
    try:
        if not (encoding == "utf-8" and data.isascii()):  # spares two copies of a large file
            data = data.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        raise InputError(f"{path} is not {encoding} text ({error}). {advice}") from None
    except LookupError:
        raise InputError(f"{path}: there is no encoding {encoding!r}. {advice}") from None
    return data, encoding


def _is_other_script(data: bytes) -> bool:
    """Any bytes pass for cp1252, but its accents stand between ASCII letters, and seldom in runs."""
    return 4 * sum(map(len, _NOT_WESTERN.findall(data))) > len(data.translate(None, bytes(range(128))))


def read_opening(path: Path) -> str:
    """Enough of a file's text to tell its format. Empty for a pipe, which can be read only once."""
    try:
        if not path.is_file():
            return ""
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            data = file.read(2**16)
        # What tells a format is ASCII, which UTF-16 only spreads out.
        return (
            data.replace(b"\0", b"")
            .lstrip(b"\xef\xbb\xbf\xff\xfe")
            .decode(errors="replace")
            .replace("\r\n", "\n")
        )
    except (OSError, EOFError, zlib.error):  # reading it whole will name the cause
        return ""


def read_text(path: Path, encoding: str | None) -> str:
    return read_utf8(path, encoding)[0].decode()


def read_json(path: Path, encoding: str | None) -> Any:
    text = read_text(path, encoding)
    with reading_as(path, "JSON"):
        document = json.loads(text)
        if "\\u" in text:
            json.dumps(document, ensure_ascii=False).encode()  # refuses half a surrogate pair
        return document


def check_size(path: Path, size: int, packed: int | None = None) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} holds over {MAX_BYTES >> 30} GB, the limit for one file. {_TOO_LARGE}")
    if packed is not None and size > max(FREE_EXPANSION, MAX_EXPANSION * packed):
        raise InputError(
            f"{path} unpacks to over {MAX_EXPANSION} times its size, which is the limit. "
            "If you trust it, save it without compression."
        )
    memory.require(3 * size, f"Reading {path}", _TOO_LARGE)


def read_archive(path: Path) -> io.BytesIO:
    """The bytes of a format that may be a ZIP archive inside, such as .xlsx and .npz."""
    data = io.BytesIO(read_bytes(path))
    if zipfile.is_zipfile(data):
        with reading_as(path, "archive"), zipfile.ZipFile(data) as archive:
            check_size(path, sum(part.file_size for part in archive.infolist()), data.getbuffer().nbytes)
    data.seek(0)
    return data


@contextmanager
def reading_as(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever another library's parser raises into a message about the file."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except RecursionError:
        raise InputError(f"{path} is nested hundreds of levels deep, past the limit. Flatten it.") from None
    except Exception as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).strip(" .\n")[:300]
        raise InputError(
            f"{path} cannot be read as {kind}: {cause}. "
            f"If it is damaged or cut short, export it again; if it is something else, "
            f"name the {option('format')}."
        ) from None


def _unpacked(path: Path, packed: bytes) -> bytes:
    out = io.BytesIO()
    try:
        with gzip.open(io.BytesIO(packed)) as file:
            while part := file.read(2**25):
                out.write(part)
                check_size(path, out.tell(), len(packed))
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}. Copy or pack it again.") from None
    return out.getvalue()
