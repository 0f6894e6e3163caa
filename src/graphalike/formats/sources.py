"""One file's bytes, as readers get them."""

from __future__ import annotations

import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from graphalike.errors import GraphalikeError

MAX_DOCUMENT_BYTES = 1 << 30
MAX_LINE_LENGTH = 1 << 26

HEAD_BYTES = 1 << 18
BLOCK_BYTES = 1 << 20
_COMPRESSED = re.compile(r"(\.(gz|bz2|xz|zstd?))+$", re.IGNORECASE)
DAMAGE = (EOFError, zlib.error, lzma.LZMAError, tarfile.TarError, zipfile.BadZipFile)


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

    def head(self, whole_lines: bool = False) -> str:
        """The first 256 kB, for recognising the format, without consuming them."""
        start = self.stream.peek()
        text = io.TextIOWrapper(io.BytesIO(start), encoding="utf-8-sig", errors="replace").read()
        cut_short = whole_lines and len(start) == HEAD_BYTES and "\n" in text
        return text.rpartition("\n")[0] if cut_short else text

    def content(self) -> bytes:
        blocks, size = [], 0
        while block := self.stream.read(BLOCK_BYTES):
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
        while block := text.read(BLOCK_BYTES):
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
        stream = io.BufferedReader(io.BytesIO(content), min(len(content) + 1, HEAD_BYTES))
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
    except (OSError, *DAMAGE) as error:
        problem = getattr(error, "strerror", None) or f"the file is damaged or cut short ({error})"
        raise GraphalikeError(f"{where}: {problem}.") from None


def printable(name: str) -> str:
    return name if name.isprintable() else ascii(name)[1:-1]
