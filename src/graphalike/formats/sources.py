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
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from graphalike.errors import GraphalikeError

MAX_DOCUMENT_BYTES = 1 << 30
MAX_LINE_LENGTH = 1 << 26
MAX_NESTING = 4
MAX_EXPANSION = 500
FREE_EXPANSION_BYTES = 1 << 26

_HEAD_BYTES = 1 << 16
_TEXT_BLOCK = 1 << 20
_COMPRESSED = re.compile(r"(\.(gz|bz2|xz|zstd?))+$", re.IGNORECASE)
_ZIPPED_DOCUMENTS = (".xlsx", ".ods", ".docx", ".pptx", ".npz", ".pt")
_DAMAGED = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


def _open_zstandard(stream: Any) -> Any:
    import pyarrow

    return pyarrow.CompressedInputStream(stream, "zstd")


_DECOMPRESSORS: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    b"\xfd7zXZ\x00": lzma.open,
    b"\\(\xb5/\xfd": _open_zstandard,
}


class UnknownFormatError(GraphalikeError):
    """The file holds no graphs that we know. In a folder or an archive it is passed over."""


@dataclass(frozen=True, slots=True)
class Source:
    """One file's bytes, decompressed. They can be read once, until the next source is asked for."""

    where: str
    """The file, for messages."""
    file: str
    """Its path within the folder or archive that the user named; else its own name."""
    stream: io.BufferedReader[Any]
    member: bool = False
    seekable: Any = None
    """The open file itself, if these are its bytes."""

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(_COMPRESSED.sub("", self.file))

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @property
    def name(self) -> str:
        """What a graph is called when it is the only one in the file."""
        return self.path.stem

    def head(self) -> str:
        """The first 64 kB, for recognising the format, without consuming them."""
        start = io.BytesIO(self.stream.peek())
        return io.TextIOWrapper(start, encoding="utf-8-sig", errors="replace").read()

    def content(self) -> bytes:
        blocks, size = [], 0
        while block := self.stream.read(_TEXT_BLOCK):
            blocks.append(block)
            size += len(block)
            if size > MAX_DOCUMENT_BYTES:
                raise self.error("the file is over 1 GB, the limit for its format. Split it")
        return b"".join(blocks)

    def random_access(self) -> Any:
        return self.seekable or io.BytesIO(self.content())

    def text(self) -> str:
        return io.TextIOWrapper(io.BytesIO(self.content()), encoding="utf-8-sig").read()

    def blocks(self) -> Iterator[str]:
        """The text in runs of whole lines, each of which ends in one line feed."""
        text = io.TextIOWrapper(self.stream, encoding="utf-8-sig")
        while block := text.read(_TEXT_BLOCK):
            if not block.endswith("\n"):
                rest = text.readline(MAX_LINE_LENGTH)
                if len(rest) == MAX_LINE_LENGTH:
                    raise self.error("a line is longer than the limit of 64 MB")
                block += rest.removesuffix("\n") + "\n"
            yield block

    def lines(self) -> Iterator[str]:
        for block in self.blocks():
            yield from io.StringIO(block)

    def held(self) -> Source:
        """A copy in memory, which outlives the walk."""
        with explained(self.where):
            content = self.content()
        stream = io.BufferedReader(io.BytesIO(content), min(len(content) + 1, _HEAD_BYTES))
        return replace(self, stream=stream, seekable=None)

    def error(self, problem: str, line: int | None = None) -> GraphalikeError:
        return GraphalikeError(f"{self.place(line)}: {problem}.")

    def place(self, line: int | None = None) -> str:
        return self.where if line is None else f"{self.where}, line {line}"


@contextmanager
def explained(where: str) -> Iterator[None]:
    """Turn the failures of reading, decompressing and decoding into one line."""
    try:
        yield
    except UnicodeDecodeError as error:
        byte = error.object[error.start]
        problem = f"the text is not UTF-8 (it holds the byte {byte:#04x}). Save it as UTF-8"
        raise GraphalikeError(f"{where}: {problem}.") from None
    except RecursionError:
        raise GraphalikeError(f"{where}: the content is nested too deeply.") from None
    except (OSError, *_DAMAGED) as error:
        problem = getattr(error, "strerror", None) or f"the file is damaged or cut short ({error})"
        raise GraphalikeError(f"{where}: {problem}.") from None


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
    return sorted((file for file in files if file.is_file() or not file.exists()), key=_natural)


def printable(name: str) -> str:
    return name if name.isprintable() else ascii(name)[1:-1]


def _natural(path: Path) -> list[str]:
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
            raise GraphalikeError(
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
        while source.stream.read(_TEXT_BLOCK):
            pass

    def zip_members(self, source: Source) -> Iterator[tuple[str, io.BufferedReader[Any]]]:
        try:
            with zipfile.ZipFile(source.random_access()) as archive:
                for entry in archive.infolist():
                    if entry.flag_bits & 1:
                        raise source.error("the archive is encrypted. Unpack it first")
                    if entry.filename and not entry.is_dir():
                        if source.seekable:
                            self.earn(min(entry.compress_size, entry.file_size))
                        with archive.open(entry) as stream:
                            yield entry.filename, _buffered(stream, self.spend)
        except NotImplementedError as error:
            raise source.error(f"this kind of zip archive is not supported ({error})") from None


def _buffered(stream: Any, on_bytes: Callable[[int], None]) -> io.BufferedReader[Any]:
    return io.BufferedReader(_Counted(stream, on_bytes), _HEAD_BYTES)
