"""A folder of arrays that changes all at once or not at all.

A manifest names each array's file, shape and checksum. A writer only makes new files or writes
past the listed end of old ones, syncs them, and then renames a new manifest into place. So the
bytes that a manifest lists never change: readers need no lock, and whatever a dead writer left
is out of sight until the next one sweeps it away.
"""

from __future__ import annotations

import json
import math
import os
import re
import secrets
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from graphalike.errors import GraphalikeError
from graphalike.progress import progress

FORMAT = 1
MANIFEST = "graphalike.manifest"
DRAFT = "graphalike.draft"
LOCK = "graphalike.lock"
ARRAY_FILE = re.compile(r"[\w.]+\.[0-9a-f]{12}\.array")
HEADER = re.compile(rb"graphalike index (\d{1,9}) ([0-9a-f]{8})\r?")
WAIT_SECONDS = 60.0


class Extent(NamedTuple):
    """An array: the first `size` bytes of a file."""

    file: str
    dtype: str
    shape: list[int]
    crc32: int

    @property
    def size(self) -> int:
        return math.prod(self.shape) * np.dtype(self.dtype).itemsize


class Snapshot:
    """One version of a folder. It stays readable whatever writers do afterwards."""

    def __init__(self, path: Path, facts: dict[str, Any], extents: dict[str, Extent]) -> None:
        self.path, self.facts, self.extents = path, facts, extents
        self._bytes = {name: _map(path, extent) for name, extent in extents.items()}
        self._checked: dict[str, Extent] = {}

    def trust(self, earlier: Snapshot | None) -> Snapshot:
        """Skip the bytes that were checked for an earlier version."""
        if earlier is not None:
            self._checked = dict(earlier._checked)
        return self

    def array(self, name: str) -> NDArray[Any]:
        """The array, memory-mapped and read-only. Its checksum is verified on first use."""
        extent, raw = self.extents[name], self._bytes[name]
        done = self._checked.get(name)
        if done is None or done.file != extent.file or done.size > extent.size:
            done = extent._replace(shape=[0], crc32=0)
        if zlib.crc32(raw[done.size :].data, done.crc32) != extent.crc32:
            raise _damaged(self.path, f"{extent.file} fails its checksum")
        self._checked[name] = extent
        return raw.view(extent.dtype).reshape(extent.shape)


class Transaction:
    """The next version of a folder. It starts empty."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.facts: dict[str, Any] = {}
        self.extents: dict[str, Extent] = {}
        self._written: set[str] = set()

    def resume(self, current: Snapshot) -> None:
        """Go on from the current version, which must have been read inside this transaction."""
        self.facts, self.extents = deepcopy(current.facts), dict(current.extents)

    def length(self, name: str) -> int:
        return self.extents[name].shape[0] if name in self.extents else 0

    def append(self, name: str, rows: NDArray[Any]) -> None:
        """Add rows to an array, or start it."""
        if name not in self.extents:
            file = f"{name}.{secrets.token_hex(6)}.array"
            (self.path / file).touch(exist_ok=False)
            self.extents[name] = Extent(file, rows.dtype.str, [0, *rows.shape[1:]], 0)
        extent = self.extents[name]
        rows = np.ascontiguousarray(rows, extent.dtype).reshape(len(rows), *extent.shape[1:])
        raw = rows.reshape(-1).view(np.uint8).data
        self._written.add(extent.file)
        with (self.path / extent.file).open("r+b") as stream:
            stream.seek(extent.size)
            stream.write(raw)
        shape = [extent.shape[0] + len(rows), *extent.shape[1:]]
        self.extents[name] = extent._replace(shape=shape, crc32=zlib.crc32(raw, extent.crc32))

    def drop(self, prefix: str) -> None:
        self.extents = {name: x for name, x in self.extents.items() if not name.startswith(prefix)}

    def snapshot(self) -> Snapshot:
        """What has been written so far."""
        return Snapshot(self.path, deepcopy(self.facts), dict(self.extents))

    def _commit(self) -> None:
        arrays = {name: extent._asdict() for name, extent in self.extents.items()}
        body = json.dumps({"facts": self.facts, "arrays": arrays}).encode()
        header = b"graphalike index %d %08x\n" % (FORMAT, zlib.crc32(body))
        (self.path / DRAFT).write_bytes(header + body + b"\n")
        for file in (*self._written, DRAFT):
            _sync(self.path / file)
        _sync(self.path)
        (self.path / DRAFT).replace(self.path / MANIFEST)
        _sync(self.path)
        _sync(self.path.parent)


def is_index(path: Path) -> bool:
    """Whether the path is an index, be it whole, damaged or unfinished."""
    return path.is_dir() and any((path / name).exists() for name in (MANIFEST, LOCK))


def read(path: Path) -> Snapshot:
    with _explained("read", path):
        while True:
            facts, extents = _read_manifest(path)
            try:
                return Snapshot(path, facts, extents)
            except FileNotFoundError as error:
                # Unless a writer has just replaced this version, the file is lost.
                if _read_manifest(path)[1] == extents:
                    raise _damaged(path, str(error)) from None


@contextmanager
def write(path: Path) -> Iterator[Transaction]:
    """Become the folder's only writer. The transaction is committed if the block ends well."""
    with _explained("write", path):
        created = _claim(path)
        with _locked(path):
            with suppress(FileNotFoundError):
                _refuse_newer(path, (path / MANIFEST).read_bytes())
            earlier = set(path.iterdir())
            _sweep(path, earlier)
            try:
                transaction = Transaction(path)
                yield transaction
                transaction._commit()
            finally:
                _sweep(path, earlier)
                if created and not (path / MANIFEST).exists():
                    with suppress(OSError):
                        (path / LOCK).unlink(missing_ok=True)
                        path.rmdir()


def _claim(path: Path) -> bool:
    """Make sure that the path is ours to write, and say whether it had to be created."""
    with suppress(FileExistsError):
        path.mkdir()
        return True
    if not path.is_dir() or (any(path.iterdir()) and not is_index(path)):
        raise GraphalikeError(f"{path} exists and is not an index. Choose another path.")
    return False


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """The system releases this lock when its holder dies."""
    from filelock import FileLock, Timeout

    lock, deadline = FileLock(path / LOCK), time.monotonic() + WAIT_SECONDS
    with progress("Waiting for another writer", None) as advance:
        while not lock.is_locked:
            try:
                lock.acquire(timeout=0.1)
            except Timeout:
                if time.monotonic() > deadline:
                    raise GraphalikeError(
                        f"Another process is writing {path}. Try again when it has finished."
                    ) from None
                advance(0)
    try:
        yield
    finally:
        lock.release()


def _sweep(path: Path, earlier: set[Path]) -> None:
    """Free what the manifest does not list. If it is unreadable, `earlier` files are spared."""
    sizes: dict[str, int] = {}
    spared: set[Path] = set()
    if (path / MANIFEST).exists():
        try:
            sizes = {extent.file: extent.size for extent in _read_manifest(path)[1].values()}
        except GraphalikeError:
            spared = earlier
    for file in set(path.iterdir()) - spared:
        # Windows refuses while a reader has the file mapped; a later writer will get it.
        with suppress(OSError):
            if file.name in sizes:
                if file.stat().st_size > sizes[file.name]:
                    os.truncate(file, sizes[file.name])
            elif file.name == DRAFT or ARRAY_FILE.fullmatch(file.name):
                file.unlink()


def _read_manifest(path: Path) -> tuple[dict[str, Any], dict[str, Extent]]:
    if not path.exists():
        raise GraphalikeError(f"{path} does not exist.")
    if not is_index(path):
        raise GraphalikeError(f"{path} is not an index. Make one with `graphalike index build`.")
    if not (path / MANIFEST).exists():
        raise _damaged(path, f"it has no {MANIFEST}, as when its first build has not finished")
    text = (path / MANIFEST).read_bytes()
    _refuse_newer(path, text)
    first_line, _, body = text.partition(b"\n")
    header, body = HEADER.fullmatch(first_line), body.rstrip()
    if not header or int(header[2], 16) != zlib.crc32(body):
        raise _damaged(path, f"{MANIFEST} fails its checksum")
    manifest = json.loads(body)
    extents = {name: Extent(**entry) for name, entry in manifest["arrays"].items()}
    if not all(ARRAY_FILE.fullmatch(extent.file) for extent in extents.values()):
        raise _damaged(path, f"{MANIFEST} lists a file that is not its own")
    return manifest["facts"], extents


def _refuse_newer(path: Path, manifest: bytes) -> None:
    """Every format, present or future, starts with these three words."""
    version = re.match(rb"graphalike index (\d{1,9})", manifest)
    if version and int(version[1]) > FORMAT:
        raise GraphalikeError(
            f"{path} is an index of format {int(version[1])}, but this release reads formats up "
            f"to {FORMAT}. Upgrade graphalike."
        )


def _map(path: Path, extent: Extent) -> NDArray[np.uint8]:
    # Arrow's mappings outlive their file descriptor, and a table may have thousands of columns.
    with pa.memory_map(str(path / extent.file)) as file:
        if file.size() < extent.size:
            raise _damaged(path, f"{extent.file} has {file.size()} of its {extent.size} bytes")
        raw = np.frombuffer(file.read_buffer(extent.size), np.uint8)
    raw.flags.writeable = False
    return raw


def _sync(path: Path) -> None:
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _damaged(path: Path, problem: str) -> GraphalikeError:
    return GraphalikeError(f"{path} is damaged: {problem}. Restore it from a copy, or rebuild it.")


@contextmanager
def _explained(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise GraphalikeError(f"Cannot {verb} {path}: {error.strerror or error}.") from error
