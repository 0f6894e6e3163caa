"""From paths to streams: folders, archives and compression, with nothing unpacked to disk."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from graphalike.errors import GraphalikeError
from graphalike.formats.sources import BLOCK_BYTES, DAMAGE, HEAD_BYTES, Source, explained, printable

MAX_NESTING = 4
MAX_EXPANSION = 500
FREE_EXPANSION_BYTES = 1 << 25

_TRIAL_BYTES = 1 << 16
_ZIPPED_DOCUMENTS = (".xlsx", ".ods", ".docx", ".pptx", ".npz", ".pt")


def _open_zstandard(stream: Any) -> Any:
    import pyarrow

    return pyarrow.CompressedInputStream(stream, "zstd")


_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\\(\xb5/\xfd": _open_zstandard,
}


def walk(path: str, on_bytes: Callable[[int], None] = lambda count: None) -> Iterator[Source]:
    """Every file at or in `path` ("-" is standard input). `on_bytes` follows what is read."""
    if path == "-":
        yield from _Unpacker(on_bytes).file(sys.stdin.buffer, "standard input", "stdin", False)
        return
    root = Path(path)
    with explained(printable(path)):
        folder = root.is_dir()
        files = files_in(root) if folder else [root]
    for file in files:
        name = printable(file.relative_to(root).as_posix() if folder else file.name)
        where = printable(str(file))
        with explained(where), file.open("rb") as stream:
            yield from _Unpacker(on_bytes).file(stream, where, name, folder)


def files_in(folder: Path) -> list[Path]:
    """The visible files under a folder, with numbers in their names in order: 2 before 10."""

    def fail(error: OSError) -> None:
        raise GraphalikeError(f"{printable(error.filename)}: {error.strerror}.")

    files: list[Path] = []
    seen = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _hidden(name))
        files += (Path(parent, name) for name in names if not _hidden(name))
    # A broken link stays, to be reported; a pipe or a socket would never end.
    return sorted((file for file in files if file.is_file() or not file.exists()), key=natural_key)


def natural_key(path: PurePath) -> list[str]:
    return [re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), part) for part in path.parts]


def _hidden(name: str) -> bool:
    parts = PurePosixPath(name).parts
    return any(part == "__MACOSX" or (part[0] == "." and part != "..") for part in parts)


class _Counted(io.RawIOBase):
    """A stream that reports how many bytes pass."""

    def __init__(self, stream: Any, on_bytes: Callable[[int], None]) -> None:
        self.stream, self.on_bytes = stream, on_bytes

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.stream.read(len(buffer))
        self.on_bytes(len(data))
        buffer[: len(data)] = data
        return len(data)


class _Unpacker:
    """Opens the layers of one file, and refuses it once it has grown out of all proportion."""

    def __init__(self, on_bytes: Callable[[int], None]) -> None:
        self.on_bytes = on_bytes
        self.allowance = FREE_EXPANSION_BYTES
        self.where = ""

    def file(self, stream: Any, where: str, name: str, member: bool) -> Iterator[Source]:
        self.where = where
        seekable = stream if stream.seekable() else None
        return self.layers(Source(where, name, _buffered(stream, self.earn), member, seekable), 0)

    def earn(self, count: int) -> None:
        self.allowance += MAX_EXPANSION * count
        self.on_bytes(count)

    def spend(self, count: int) -> None:
        self.allowance -= count
        if self.allowance < 0:
            raise self.too_compressed()

    def too_compressed(self) -> GraphalikeError:
        return GraphalikeError(
            f"{self.where}: the file expands to over {MAX_EXPANSION} times its size. "
            "If you trust it, decompress it first."
        )

    def layers(self, source: Source, depth: int) -> Iterator[Source]:
        if depth > MAX_NESTING:
            raise source.error(f"archives and compression are nested over {MAX_NESTING} deep")
        with explained(source.where):
            head = source.stream.peek()
            for magic, decompress in _DECOMPRESSORS.items():
                if re.match(magic, head):
                    if _bursts(decompress, head):
                        raise self.too_compressed()
                    inner = _buffered(decompress(source.stream), self.spend)
                    yield from self.layers(replace(source, stream=inner, seekable=None), depth + 1)
                    return
            if head[257:263] in (b"ustar\0", b"ustar "):
                members = self.tar_members(source)
            elif head.startswith(b"PK\3\4") and source.suffix not in _ZIPPED_DOCUMENTS:
                members = self.zip_members(source)
            else:
                yield source
                return
            for raw_name, stream in members:
                name = printable(raw_name.removeprefix("./"))
                if not _hidden(name):
                    file = f"{source.file}/{name}" if source.member else name
                    inside = Source(f"{source.where}/{name}", file, stream, member=True)
                    yield from self.layers(inside, depth + 1)

    def tar_members(self, source: Source) -> Iterator[tuple[str, io.BufferedReader[Any]]]:
        with tarfile.open(fileobj=source.stream, mode="r|") as archive:
            for entry in archive:
                if entry.isfile():
                    # A sparse member is larger than the bytes that the archive spends on it.
                    on_bytes = self.spend if entry.issparse() else lambda count: None
                    yield entry.name, _buffered(archive.extractfile(entry), on_bytes)
        # The checksum of a compressed stream comes last.
        while source.stream.read(BLOCK_BYTES):
            pass

    def zip_members(self, source: Source) -> Iterator[tuple[str, io.BufferedReader[Any]]]:
        try:
            with zipfile.ZipFile(source.random_access()) as archive:
                for entry in archive.infolist():
                    if entry.flag_bits & 1:
                        raise source.error("the archive is encrypted. Unpack it first")
                    if entry.file_size > FREE_EXPANSION_BYTES + MAX_EXPANSION * entry.compress_size:
                        raise self.too_compressed()
                    if entry.filename and not entry.is_dir():
                        if source.seekable:
                            self.earn(min(entry.compress_size, entry.file_size))
                        with archive.open(entry) as stream:
                            yield entry.filename, _buffered(stream, self.spend)
        except NotImplementedError as error:
            raise source.error(f"this kind of zip archive is not supported ({error})") from None


def _bursts(decompress: Callable[[Any], Any], head: bytes) -> bool:
    """Whether the very start expands past the limit, so that no time need be spent parsing it."""
    with suppress(OSError, *DAMAGE):
        stream = decompress(io.BytesIO(head[:_TRIAL_BYTES]))
        return all(stream.read(BLOCK_BYTES) for _ in range(FREE_EXPANSION_BYTES // BLOCK_BYTES + 1))
    return False


def _buffered(stream: Any, on_bytes: Callable[[int], None]) -> io.BufferedReader[Any]:
    return io.BufferedReader(_Counted(stream, on_bytes), HEAD_BYTES)
